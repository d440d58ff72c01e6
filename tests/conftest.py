import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from augnlu.cli import main
from augnlu.schemas.formats import write_examples
from augnlu.schemas.formats.markup import parse_markup

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def aug(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*args):
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Result(stop.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture
def browse(tmp_path):
    """Open a URL in a real browser with no network but loopback, and return the page once it has settled."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += (
        " --disable-component-update --disable-sync --no-proxy-server --dump-dom --virtual-time-budget=5000"
    )
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"  # Chromium refuses to start as root without it.
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")

    def dump_dom(url):
        return subprocess.run(
            [*command, url], capture_output=True, check=True, encoding="utf-8", timeout=120
        ).stdout

    return dump_dom


@pytest.fixture(scope="session")
def shared_data():
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("the benchmark data is not beside this checkout")
    return directory


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real BERT directory with random weights, a masked-LM head and the common Chinese characters."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    hanzi = [bytes([high, low]).decode("gb2312") for high in range(0xB0, 0xD7) for low in range(0xA1, 0xFF)]
    ascii_ = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ascii_, *"，。？", *hanzi]
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=4,
        num_attention_heads=2,
        intermediate_size=64,
    )
    directory = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    BertForMaskedLM(config).save_pretrained(directory)
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(directory)
    return str(directory)


TOY_TEMPLATES = {
    ("weather", "forecast"): [
        "[北京](city)[明天](date)天气怎么样",
        "查一下[上海](city)的天气",
        "[后天](date)[广州](city)会下雨吗",
        "[成都](city)[今天](date)冷不冷",
        "[昨天](date)[杭州](city)的气温是多少",
    ],
    ("music", "play"): [
        "放一首[周杰伦](singer)的歌",
        "我想听[王菲](singer)",
        "播放[刘德华](singer)的[摇滚](genre)",
        "来点[民谣](genre)",
        "给我唱[张学友](singer)的[情歌](genre)",
    ],
    ("music", "stop"): ["别放了", "停止播放", "把[爵士](genre)关掉", "不要再唱[邓丽君](singer)了"],
}


@pytest.fixture(scope="session")
def toy_seeds():
    return [
        parse_markup(line, domain=domain, intent=intent)
        for (domain, intent), lines in TOY_TEMPLATES.items()
        for line in lines
    ]


@pytest.fixture(scope="session")
def toy_file(toy_seeds, tmp_path_factory):
    path = tmp_path_factory.mktemp("seeds") / "seeds.jsonl"
    write_examples(toy_seeds, path)
    return path


@pytest.fixture(scope="session")
def tiny_work(toy_file, tmp_path_factory):
    """The work directory of a short, real run on the toy seeds. Tests must not change it."""
    work = tmp_path_factory.mktemp("work")
    options = ["--quick", "--effort", "0.3", "-n", "600", "--holdout", "0", "-w", str(work)]
    with pytest.raises(SystemExit) as stop:
        main(["run", str(toy_file), *options])
    assert stop.value.code == 0
    return work


@pytest.fixture(scope="session")
def tiny_model(tiny_work):
    return tiny_work / "model"
