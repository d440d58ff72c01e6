import html
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from http.client import HTTPConnection, HTTPMessage
from importlib.resources import files
from typing import NamedTuple
from unittest.mock import MagicMock

import msgspec
import pytest
from fastapi import Response
from fastapi.openapi.models import OpenAPI

import augnlu
from augnlu.runtime.metadata import MAX_CHARACTERS
from augnlu.runtime.prediction import PredictedSlot, Prediction
from augnlu.runtime.server import batcher
from augnlu.runtime.server.access import TOKEN_VARIABLE
from augnlu.runtime.server.app import MAX_BODY_BYTES, create_app
from augnlu.runtime.server.listen import create_server, open_port
from augnlu.runtime.server.messages import MAX_TEXTS
from augnlu.runtime.server.rasa import to_rasa
from augnlu.runtime.tokens import Tokens

HOST = "127.0.0.1"
QUESTION = "北京明天天气怎么样"
TOKEN = "open-sesame"


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def send_request(port, path, body=None, **headers):
    with closing(HTTPConnection(HOST, port, timeout=30)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())


@contextmanager
def serve_app(app):
    server = create_server(app)
    with open_port(HOST, 0, loopback_only=True) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(autouse=True)
def unset_token(monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


@pytest.fixture(scope="module")
def model(tiny_model):
    return augnlu.load(tiny_model)


@pytest.fixture(scope="module")
def port(model):
    with serve_app(create_app(model, HOST, None)) as port:
        yield port


@pytest.fixture(scope="module")
def authenticated_port(model):
    with serve_app(create_app(model, HOST, TOKEN)) as port:
        yield port


def to_json(predictions):
    return json.loads(msgspec.json.encode(predictions))


def test_parse_returns_prediction_for_given_date(port, model):
    prediction = send_request(port, "/parse", {"text": QUESTION, "now": "2024-06-15"}).json
    assert [prediction] == to_json(model.predict([QUESTION], date(2024, 6, 15)))
    assert prediction["slots"][1]["canonical"] == {"start": "2024-06-16", "end": "2024-06-16"}


@pytest.mark.parametrize("texts", [[], [QUESTION, "", " ", "😀[SEP]10kV𠮷\0", "雨" * MAX_CHARACTERS]])
def test_batch_preserves_order(port, model, texts):
    reply = send_request(port, "/parse/batch", {"texts": texts, "now": "2024-06-15"})
    assert reply.json == {"predictions": to_json(model.predict(texts, date(2024, 6, 15)))}


def test_concurrent_requests_receive_their_own_predictions(port):
    texts = [f"{index}{QUESTION}" * (1 if index % 8 else 100) for index in range(64)]
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda text: send_request(port, "/parse", {"text": text}), texts))
    assert [reply.status for reply in replies] == [200 if index % 8 else 422 for index in range(64)]
    assert all(r.json["text"] == text for r, text in zip(replies, texts, strict=True) if r.status == 200)


def test_rasa_route_returns_rasa_format(port):
    reply = send_request(port, "/model/parse", {"text": QUESTION, "message_id": "1"}).json
    assert reply["text"] == QUESTION and reply["intent"]["name"] == "forecast"
    assert reply["intent_ranking"] == [reply["intent"]]
    entities = [(e["entity"], e["start"], e["end"], e["value"]) for e in reply["entities"]]
    assert entities == [("city", 0, 2, "北京"), ("date", 2, 4, "明天")]
    assert all(0 < entity["confidence_entity"] <= 1 for entity in reply["entities"])
    assert reply["text_tokens"] == [[index, index + 1] for index in range(len(QUESTION))]


def test_to_rasa_maps_refusal_to_fallback_and_alias_to_synonym():
    slots = (PredictedSlot("city", "京", 0, 1, 0.9, "北京"),)
    prediction = Prediction(text="京", intent="forecast", slots=slots, confidence=0.2, refused=True)
    reply = to_rasa(prediction, Tokens([2, 9, 3], [0], [1]))
    assert reply.intent.name == "nlu_fallback" and reply.intent_ranking[1].name == "forecast"
    assert reply.entities[0].value == "北京"


BAD_REQUESTS = {
    "empty": ("/parse", b"", 400, "not JSON"),
    "truncated": ("/parse", b'{"text": "a', 400, "not JSON"),
    "GBK": ("/parse", '{"text": "天气"}'.encode("gbk"), 400, "UTF-8"),
    "lone surrogate": ("/parse", {"text": "a\ud83dbcdefg"}, 400, "surrogate"),
    "lone surrogate in a key": ("/parse", {"\udc00": "a"}, 400, "not JSON"),
    # Whether the decoder overflows or reaches the end depends on the stack size of the thread.
    "deep": ("/model/parse", b'{"text": "a", "metadata": ' + b"[" * 1_000_000, 400, "JSON"),
    "no text": ("/model/parse", {}, 422, "`text`"),
    "number": ("/parse/batch", {"texts": ["a", 5]}, 422, "texts[1]"),
    "no such day": ("/parse", {"text": "a", "now": "2024-02-30"}, 422, "now"),
    "misspelt": ("/parse", {"text": "a", "Now": "2024-02-03"}, 422, "`Now`"),
    "long": ("/parse", {"text": "雨" * (MAX_CHARACTERS + 1)}, 422, f"limit is {MAX_CHARACTERS}"),
    "long in a batch": ("/parse/batch", {"texts": ["a", "雨" * (MAX_CHARACTERS + 1)]}, 422, "text 2 "),
    "many": ("/parse/batch", {"texts": ["a"] * (MAX_TEXTS + 1)}, 422, str(MAX_TEXTS)),
}


@pytest.mark.parametrize(("path", "body", "status", "cause"), BAD_REQUESTS.values(), ids=BAD_REQUESTS)
def test_invalid_request_reports_cause(port, path, body, status, cause):
    reply = send_request(port, path, body)
    assert reply.status == status and cause in reply.json["detail"]


def test_body_limit_applies_to_declared_and_chunked_bodies(port):
    largest = b'{"text": "a"}'.ljust(MAX_BODY_BYTES)
    assert send_request(port, "/parse", iter([largest])).status == 200
    assert send_request(port, "/parse", iter([largest, b" "])).status == 413
    assert send_request(port, "/parse", b"", **{"Content-Length": str(MAX_BODY_BYTES + 1)}).status == 413


def test_oversized_headers_are_rejected(port):
    with socket.create_connection((HOST, port), timeout=30) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nCookie: ".ljust(2**16 + 1, b"a"))
        assert connection.recv(12) == b"HTTP/1.1 400"


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:5005", 200), ("[::1]:5005", 200), ("other.test", 400), ("127.0.0.1.other.test", 400)],
)
def test_server_without_token_accepts_only_loopback_hosts(port, host, status):
    assert send_request(port, "/parse", {"text": QUESTION}, Host=host).status == status


@pytest.mark.parametrize(
    ("path", "body"),
    [("/parse", {"text": "a"}), ("/model/parse", {"text": "a"}), ("/parse/batch", {"texts": []})],
)
def test_every_post_route_requires_token(authenticated_port, path, body):
    def get_status(query="", **headers):
        return send_request(authenticated_port, path + query, body, **headers).status

    assert (
        get_status(f"?token={TOKEN}") == get_status(Authorization=f"bearer {TOKEN}", Host="proxy.test") == 200
    )
    assert get_status() == get_status("?token=") == get_status("?token=%E9%9B%A8%FF") == 401
    assert get_status(Authorization=f"Bearer {TOKEN[:-1]}") == get_status(Authorization="Bearer é") == 401


def test_health_needs_no_token(authenticated_port):
    assert send_request(authenticated_port, "/health").json == {"status": "ok"}


def test_busy_model_does_not_block_health_or_overload_responses(model, monkeypatch):
    entered, release = threading.Event(), threading.Event()

    def predict_slowly(texts, now):
        entered.set()
        release.wait(30)
        return model.predict(texts, now)

    monkeypatch.setattr(batcher, "MAX_QUEUED_TEXTS", 1)
    with (
        serve_app(create_app(MagicMock(predict=predict_slowly), HOST, None)) as port,
        ThreadPoolExecutor() as pool,
    ):
        first = pool.submit(send_request, port, "/parse", {"text": QUESTION})
        entered.wait(30)
        rejected, health = send_request(port, "/parse", {"text": QUESTION}), send_request(port, "/health")
        assert not first.done()
        release.set()
        assert (rejected.status, rejected.headers["Retry-After"]) == (503, "1")
        assert health.status == first.result().status == 200


def test_model_failure_is_logged_without_request_text(monkeypatch):
    monkeypatch.setattr("augnlu.runtime.server.app.log", log := MagicMock())
    failing_model = MagicMock(predict=lambda texts, now: {}[texts[0]])
    with serve_app(create_app(failing_model, HOST, None)) as port:
        assert send_request(port, "/parse", {"text": QUESTION}).status == 500
    assert "KeyError" in str(log.mock_calls) and QUESTION not in str(log.mock_calls)


def test_openapi_schemas_match_bodies(port, authenticated_port):
    reply = send_request(authenticated_port, "/openapi.json")
    OpenAPI.model_validate(document := reply.json)
    schemas = document["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/(\w+)", reply.body.decode())) == set(schemas)
    assert set(document["paths"]) == {"/parse", "/parse/batch", "/model/parse", "/health"}
    assert schemas["Question"]["properties"]["text"]["maxLength"] == MAX_CHARACTERS
    for path in ("/parse", "/model/parse"):
        operation = document["paths"][path]["post"]
        name = operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
        assert set(schemas[name]["properties"]) == set(send_request(port, path, {"text": QUESTION}).json)
        assert {"bearer": []} in operation["security"]
        assert set(operation["responses"]) == {"200", "400", "401", "413", "422", "503"}
    assert b'"security"' not in send_request(port, "/openapi.json").body


def test_page_loads_no_external_resources(port):
    for path in ("/", "/page.js", "/page.css"):
        reply = send_request(port, path)
        assert reply.status == 200 and b"://" not in reply.body
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert send_request(port, "/docs").status == send_request(port, "/redoc").status == 404


# Appended to page.js: types a question, and then the token once its field appears.
TYPING_SCRIPT = """
const typeText = (id, text) => { getElement(id).focus(); document.execCommand("insertText", false, text); };
new MutationObserver(() => typeText("token", %s)).observe(getElement("token-field"), { attributes: true });
typeText("text", %s);
"""


def test_page_highlights_slots_and_escapes_markup(model, browse):
    text = f"😀𠮷<img src=x>{QUESTION}"
    [prediction] = model.predict([text])
    assert prediction.slots
    script = (files("augnlu.runtime.server") / "page/page.js").read_text(encoding="utf-8")
    typing = Response(
        script + TYPING_SCRIPT % (json.dumps(TOKEN), json.dumps(text)), media_type="text/javascript"
    )
    app = create_app(model, HOST, TOKEN)

    async def serve_typing_script(scope, receive, send):
        await (typing if scope["path"] == "/page.js" else app)(scope, receive, send)

    with serve_app(serve_typing_script) as port:
        dom = browse(f"http://{HOST}:{port}/")
    marked = re.search(r'<p id="marked".*?>(.*?)</p>', dom)[1]
    marks = re.findall(r'<mark data-slot="(\w+)".*?>(.*?)</mark>', marked)
    assert [(name, html.unescape(value)) for name, value in marks] == [
        (s.name, s.value) for s in prediction.slots
    ]
    assert html.unescape(re.sub("<.*?>", "", marked)) == text and "<img" not in dom
    assert (
        f'id="intent">{prediction.intent}<' in dom
        and 'hidden=""' not in re.search('id="prediction".*?>', dom)[0]
    )


@pytest.mark.skipif(sys.platform == "win32", reason="requires SIGINT")
def test_serve_command_needs_no_torch_and_logs_no_request_data(tiny_work):
    code = (
        "import sys; sys.modules.update(torch=None, transformers=None); from augnlu.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "serve", "-w", tiny_work, "--port", "0"]
    environment = os.environ | {TOKEN_VARIABLE: TOKEN}
    with ExitStack() as stack:
        server = stack.enter_context(
            subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
        )
        stack.callback(server.kill)
        port = int(re.match(rf"Serving on http://{HOST}:(\d+)", server.stdout.readline())[1])
        with socket.create_connection((HOST, port)) as client:
            client.sendall(
                f"POST /parse?token={TOKEN} HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n".encode()
            )
        assert send_request(port, "/parse", {"text": QUESTION}).status == 401
        assert send_request(port, f"/parse?token={TOKEN}", {"text": QUESTION}).json["intent"] == "forecast"
        assert send_request(port, f"/parse?token={TOKEN}", {"text": QUESTION * 100}).status == 422
        server.send_signal(signal.SIGINT)
        assert not server.communicate(timeout=30)[0].strip()


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_non_loopback_host_requires_token(aug, monkeypatch, host):
    monkeypatch.setattr(socket, "create_server", bind := MagicMock())  # No port is really opened.
    monkeypatch.setenv(TOKEN_VARIABLE, " ")
    result = aug("serve", "--host", host)
    assert result.code == 2 and TOKEN_VARIABLE in result.err and not bind.called
    monkeypatch.setenv(TOKEN_VARIABLE, "口令")
    assert "ASCII" in aug("serve", "--host", host).err and not bind.called
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    assert "no model here" in aug("serve", "--host", host).err and bind.called


def test_busy_port_and_missing_model_report_errors(aug, tiny_model):
    with socket.create_server((HOST, 0)) as listener:
        result = aug("serve", "--model", tiny_model, "--port", listener.getsockname()[1])
    assert result.code == 2 and "in use" in result.err and "--port" in result.err
    result = aug("serve", "--model", "nowhere", "--port", 0)
    assert result.code == 2 and "nowhere: there is no model here" in result.err
