"""Only aug's own messages reach stderr. Each test needs a new process, where imports and exit hooks run."""

import os
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree, ignore_patterns

import pytest

TOKEN_NOTICE = "unauthenticated; Warning: You are sending unauthenticated requests to the HF Hub."


def run_python(*arguments, **environment):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def uncompiled_jieba(tmp_path, monkeypatch):
    """Put a copy of jieba without bytecode first on the path, as after an install by uv."""
    monkeypatch.chdir(tmp_path)  # `python -c` and `python -m` import from the current directory first.
    unused = ignore_patterns("__pycache__", "lac_small", "posseg", "analyse")
    copytree(Path(find_spec("jieba").origin).parent, "jieba", ignore=unused)


@pytest.mark.usefixtures("uncompiled_jieba")
def test_a_whole_run_prints_no_library_warning(toy_file, tiny_encoder):
    options = ["--encoder", tiny_encoder, "--effort", 0.02, "-n", 300]
    # Filtering out aug's own messages leaves only what libraries print.
    code = "from augnlu import cli; cli._StandardErrorHandler.filter = lambda self, record: False; cli.main()"
    result = run_python("-W", "default::DeprecationWarning", "-c", code, "run", toy_file, *options)
    assert Path("aug-out/model").is_dir()
    assert result.stderr == ""


@pytest.mark.usefixtures("uncompiled_jieba")
def test_segmentation_prints_no_warning_from_the_python_api():
    result = run_python(
        "-c", "from augnlu.generator.segmentation import split_words; print(len(split_words('今天下雨')))"
    )
    assert (result.stdout, result.stderr) == ("2\n", "")


class HubHandler(BaseHTTPRequestHandler):
    """Serves the files of `server.model_directory` as the hub does to a client without a token."""

    def do_HEAD(self):
        path = self.server.model_directory / self.path.rpartition("/")[2]
        content = path.read_bytes() if path.is_file() else b""
        self.send_response(200 if content else 404)
        if not content:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-HF-Warning", TOKEN_NOTICE)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


def test_a_download_accepts_huge_timeouts_and_prints_no_notice(tiny_encoder, tmp_path):
    code = (
        "from augnlu.training.pretrained import load_encoder; print(load_encoder('a/b').config.hidden_size)"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as hub:
        hub.model_directory = Path(tiny_encoder)
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        try:
            result = run_python(
                "-c",
                code,
                HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
                HF_HOME=str(tmp_path),
                HF_HUB_OFFLINE="0",
                HF_HUB_ETAG_TIMEOUT="1500000000",
                HF_HUB_DOWNLOAD_TIMEOUT="1500000000",
                no_proxy="*",
            )
        finally:
            hub.shutdown()
    assert (result.stdout, result.stderr) == ("32\n", "")
