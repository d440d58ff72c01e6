import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class ChatHandler(BaseHTTPRequestHandler):
    """Responds with the responses in `server.script`, in order, and then with `server.default_response`.

    A response is a dict, or a function from the prompt to one. Its keys are `status`, `headers` and `body`;
    `content` and `finish_reason`, which make a completion; or `hang`, which never responds.
    """

    def do_POST(self):
        request_body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request_body["messages"][-1]["content"]
        self.server.bodies.append(request_body)
        self.server.prompts.append(prompt)
        self.server.headers += self.headers.items()
        response = self.server.script.pop(0) if self.server.script else self.server.default_response
        if callable(response):
            response = response(prompt)
        if response.get("hang"):
            self.server.closed.wait()
            return
        body = response.get("body", {})
        if "content" in response:
            finish_reason = response.get("finish_reason", "stop")
            body = {
                "choices": [{"message": {"content": response["content"]}, "finish_reason": finish_reason}]
            }
        self.send_response(response.get("status", 200))
        for name, value in response.get("headers", {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    """A mock chat server on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler) as mock:
        mock.bodies, mock.prompts, mock.headers, mock.script = [], [], [], []
        mock.default_response = lambda prompt: {"content": f"re: {prompt}"}
        mock.closed = threading.Event()
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        yield mock
        mock.closed.set()
        mock.shutdown()


@pytest.fixture
def delays(monkeypatch):
    """Record the argument of each `time.sleep` instead of waiting."""
    recorded = []
    monkeypatch.setattr(time, "sleep", recorded.append)
    return recorded
