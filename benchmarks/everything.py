"""Time and peak memory of every command and every Python call of the manual, on a small and a large input.

    python benchmarks/everything.py DATA                       # all cases
    python benchmarks/everything.py DATA check report --size large

The large input has ten times the usual seeds, values and examples. Both come from massive_zh/train.jsonl
and thucnews/train.jsonl. Each case runs in a process of its own, and the peak is that process's. A command is
timed whole, and a Python call without its imports and the reading of its arguments. `rewrite` downloads the
default encoder.
"""

import argparse
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from processes import AUG

SIZES = {
    "small": {"seeds": 100, "values": 100, "rows": 2_000, "new": 200, "texts": 100},
    "large": {"seeds": 1_200, "values": 10_000, "rows": 200_000, "new": 10_000, "texts": 10_000},
}
EFFORT = 0.05
QUESTION = "明天早上七点叫我起床"


class Case(NamedTuple):
    """An `aug` command, or else Python whose last line is timed. Names in braces come from `SIZES`."""

    code: str
    input: str = "-"
    needs: tuple[str, ...] = ()  # Cases whose files it reads.


SEEDS, ROWS, TEXTS = "{seeds:,} seeds, {values:,} values", "{rows:,} examples", "{texts:,} texts"
NEW, FROM_SEEDS = "{new:,} examples", "seeds.jsonl --values values.csv"
TRAINING = f"--quick --effort {EFFORT}"
CORPUS, MODEL = ("augment",), ("run",)
COMMANDS = {
    "init": Case("aug init shop"),
    "replace": Case(f"aug replace {FROM_SEEDS} -n {{rows}} -o replaced.jsonl", f"{SEEDS}, {ROWS}"),
    "augment": Case(f"aug augment {FROM_SEEDS} -n {{rows}} -o corpus.jsonl", f"{SEEDS}, {ROWS}"),
    "check": Case("aug check corpus.jsonl --values values.csv --test test.jsonl", ROWS, CORPUS),
    "convert": Case("aug convert corpus.jsonl -o corpus.csv", ROWS, CORPUS),
    "split": Case("aug split corpus.jsonl", ROWS, CORPUS),
    "report": Case("aug report corpus.jsonl --quick -w reported", ROWS, CORPUS),
    "train-generator": Case("aug train-generator corpus.jsonl --preset quick -w g", ROWS, CORPUS),
    "generate": Case("aug generate -n {new} -w g -o generated.jsonl", NEW, ("train-generator",)),
    "run": Case(f"aug run {FROM_SEEDS} {TRAINING} -n {{run_rows}}", SEEDS + ", {run_rows:,} examples"),
    "rewrite": Case("aug rewrite -n {new} -o rewritten.jsonl", NEW, MODEL),
    "paraphrase": Case(
        "aug paraphrase --endpoint {endpoint} --model mock -n {new} -o paraphrased.jsonl",
        "{new:,} examples, from a mock with no latency",
        MODEL,
    ),
    "train-nlu": Case(f"aug train-nlu corpus.jsonl {TRAINING} -w trained", ROWS, CORPUS),
    "predict": Case("aug predict --input test.jsonl -o predictions.jsonl", TEXTS, MODEL),
    "evaluate": Case("aug evaluate test.jsonl", TEXTS, MODEL),
    "serve": Case("aug serve --port 0", TEXTS + ", 100 a request", MODEL),
    "export": Case("aug export --dev test.jsonl -o exported", TEXTS, MODEL),
    "prune": Case(
        f"aug prune --dev test.jsonl --effort {EFFORT} -w tiny", TEXTS + ", a tiny BERT", ("tiny-student",)
    ),
    "denoise": Case("aug denoise titles.jsonl --quick -o suspects.jsonl", TEXTS),
    "explain": Case(f"aug explain {QUESTION}", "{run_rows:,} training examples", MODEL),
    "inspect-example": Case("aug inspect-example hotline"),
    "inspect": Case("aug inspect messages.jsonl --rules rules.yaml -o inspected", TEXTS, ("conversations",)),
    "inspect-corrections": Case("aug inspect-corrections reviewed.csv -o corrected.jsonl", TEXTS),
}


def build_call(module, timed, input="-", needs=(), **arguments):
    """Return a case that times the code `timed`, with the names of `module` and `arguments` in scope."""
    assignments = (f"{name} = {code}" for name, code in arguments.items())
    return Case("\n".join([f"from augnlu{module} import *", *assignments, timed]), input, needs)


SCHEMA = "load_schema(Path('seeds.jsonl'), None, [Path('values.csv')])"
SOURCES = SCHEMA.replace("load_schema", "read_sources")
READ, READ_TEXTS = "list(read_examples('corpus.jsonl'))", "list(read_texts('test.jsonl'))"
LOAD, TITLES = "load('aug-out/model')", "read_corpus('titles.jsonl')"
RULES = "read_rules(Path('rules.yaml'), model.card.labels)"
ON_ROWS = {"input": ROWS, "needs": CORPUS, "rows": READ}
ON_SCHEMA = {"input": f"{SEEDS}, {ROWS}", "schema": SCHEMA}
ON_MODEL = {"input": TEXTS, "needs": MODEL, "texts": READ_TEXTS, "model": LOAD}
CALLS = {
    "write_starter()": build_call(".schemas.init", "write_starter(Path('starter'))"),
    "load_schema()": build_call(".schemas.loading", SCHEMA, SEEDS),
    "read_sources()": build_call(".schemas.loading", SOURCES, SEEDS),
    "build_schema()": build_call(".schemas.loading", "build_schema(sources)", SEEDS, sources=SOURCES),
    "infer_schema()": build_call(
        ".schemas.infer", "infer_schema(rows)", TEXTS, rows="list(read_examples('test.jsonl'))"
    ),
    "parse_markup()": build_call(
        ".schemas.formats.markup", "[*map(parse_markup, lines)]", **ON_ROWS, lines="[*map(to_markup, rows)]"
    ),
    "read_examples()": build_call(".schemas.formats", READ, ROWS, CORPUS),
    "write_examples()": build_call(".schemas.formats", "write_examples(rows, 'written.jsonl')", **ON_ROWS),
    "convert()": build_call(".schemas.formats", "convert('test.jsonl', 'test.xlsx')", TEXTS + ", to xlsx"),
    "split_rows()": build_call(".schemas.split", "split_rows(rows, 0.1, 0, by='wording')", **ON_ROWS),
    "find_all()": build_call(".schemas.grammars", "[list(find_all(row.text)) for row in rows]", **ON_ROWS),
    "produce()": build_call(".schemas.grammars", "GRAMMARS['time'].produce(Random(0), {texts})", TEXTS),
    "canonical()": build_call(
        ".schemas.grammars",
        "[GRAMMARS['time'].canonical(text, date(2024, 6, 15)) for text in texts]",
        TEXTS,
        texts="GRAMMARS['time'].produce(Random(0), {texts})",
    ),
    "replace()": build_call(".augment.replace", "list(replace(schema, {rows}))", **ON_SCHEMA),
    "fill_templates()": build_call(".augment.replace", "list(fill_templates(schema, {rows}))", **ON_SCHEMA),
    "replace_into()": build_call(
        ".augment.replace", "replace_into(open('into.jsonl', 'wb'), schema, {rows})", **ON_SCHEMA
    ),
    "augment()": build_call(".augment.mix", "list(augment(schema, {rows}))", **ON_SCHEMA),
    "build_report()": build_call(".report.build", "build_report(rows)", **ON_ROWS),
    "train_generator()": build_call(
        ".generator.train",
        f"train_generator(rows, schema, PRESETS['quick'].with_run_config(0, {EFFORT}))",
        **ON_ROWS | {"input": f"{ROWS}, effort {EFFORT}"},
        schema=SCHEMA,
    ),
    "generate()": build_call(
        ".generator.generate",
        "generate(Path('g/generator'), None, {new}, PRESETS['quick'])",
        NEW,
        ("train-generator",),
    ),
    "train_student()": build_call(
        ".nlu.train",
        f"train_student(data, recipe, None, RunConfig(0, {EFFORT}))",
        **ON_ROWS | {"input": f"{ROWS}, quick, effort {EFFORT}"},
        data=f"import_module('augnlu.nlu.data.dataset').TrainingData(rows=rows, schema={SCHEMA})",
        recipe="import_module('augnlu.nlu.recipes').QUICK",
    ),
    "load()": build_call("", LOAD, SEEDS, MODEL),
    "predict()": build_call("", "model.predict(texts)", **ON_MODEL),
    "stream()": build_call("", "sum(1 for _ in model.stream(texts))", **ON_MODEL),
    "find_suspects()": build_call(".quality.noise.suspects", "find_suspects(c.rows)", TEXTS, c=TITLES),
    "write_review()": build_call(
        ".quality.noise.review",
        "write_review(corpus, suspects, Path('review.xlsx'))",
        TEXTS,
        corpus=TITLES,
        suspects="import_module('augnlu.quality.noise.suspects').find_suspects(corpus.rows)",
    ),
    "apply_review()": build_call(
        ".quality.noise.corrections",
        "apply_review(Path('titles.jsonl'), Path('review.xlsx'), Path('applied.jsonl'), apply_all=True)",
        TEXTS,
        ("write_review()",),
    ),
    "read_rules()": build_call(
        ".quality.inspection.rule_file", RULES, "8 rules", ("conversations",), model=LOAD
    ),
    "inspect_file()": build_call(
        ".quality.inspection.run",
        "inspect_file(Path('messages.jsonl'), rules, model, Outputs(Path('inspection')))",
        TEXTS,
        ("conversations",),
        model=LOAD,
        rules=f"import_module('augnlu.quality.inspection.rule_file').{RULES}",
    ),
    "Explainer()": build_call(
        ".nlu.explain.explainer",
        f"Explainer(Path('aug-out/model')).explain('{QUESTION}')",
        "{run_rows:,} training examples, refit cached",
        ("explain",),
    ),
}
# These only create files for the others.
INPUTS = {
    "data": Case("from everything_inputs import *\nwrite_data(Path({data!r}), {seeds}, {values}, {texts})"),
    "conversations": Case("from everything_inputs import *\nwrite_conversations({texts})", needs=MODEL),
    "tiny-student": Case("from everything_inputs import *\ntrain_tiny_student()"),
}
CASES = COMMANDS | CALLS | INPUTS

TIMED_CALL = """
import time
from datetime import date
from importlib import import_module
from pathlib import Path
from random import Random
from augnlu import load
from augnlu.generator.settings import PRESETS
from augnlu.nlu.config import RunConfig
from augnlu.schemas.formats import read_corpus, read_examples, read_texts
from augnlu.schemas.loading import load_schema
{setup}
wall, cpu = time.perf_counter(), time.process_time()
{timed}
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


class MockChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]["content"]
        lines = (
            f"- {start}{prompt.rpartition('问句：')[2]}"
            for start in ("请问", "麻烦你", "劳驾", "那么", "你好")
        )
        self.send_response(200)
        self.end_headers()
        choice = {"message": {"content": "\n".join(lines)}, "finish_reason": "stop"}
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *args):
        pass


def send_requests(process, log, directory):
    """Send the test texts once the server listens, and then stop it."""
    while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", log.read_text("utf-8"))):
        if os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return
        time.sleep(0.01)
    texts = [json.loads(line)["text"] for line in (directory / "test.jsonl").read_bytes().splitlines()]
    connection = HTTPConnection("127.0.0.1", int(found[1]))
    try:
        for start in range(0, len(texts), 100):
            connection.request("POST", "/parse/batch", json.dumps({"texts": texts[start : start + 100]}))
            assert len(json.load(connection.getresponse())["predictions"]) == len(texts[start : start + 100])
    finally:
        connection.close()
        process.send_signal(signal.SIGINT)


def measure_case(name, directory, settings):
    """Wall seconds, CPU seconds and peak MB, or None if it fails. A case is run once in a directory."""
    case, result, log = CASES[name], directory / f"{name}.result", directory / f"{name}.log"
    if result.exists():
        return json.loads(result.read_text())
    if not all(measure_case(other, directory, settings) for other in ("data", *case.needs) if other != name):
        return None
    code = case.code.format(**settings)
    setup, _, timed = code.rpartition("\n")
    command = [sys.executable, "-c", TIMED_CALL.format(setup=setup, timed=timed)]
    if name in COMMANDS:
        command = [AUG, *shlex.split(code)[1:]]
    paths = filter(None, (str(Path(__file__).parent.resolve()), os.environ.get("PYTHONPATH")))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "NO_PROXY": "127.0.0.1"}
    with log.open("w") as output:
        started = time.perf_counter()
        # A child's peak starts from its parent's, which is why this process imports nothing of aug.
        process = subprocess.Popen(command, cwd=directory, env=environment, stdout=output, stderr=output)
        if name == "serve":
            send_requests(process, log, directory)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = [time.perf_counter() - started, usage.ru_utime + usage.ru_stime]
    log_text = log.read_text("utf-8")
    if os.waitstatus_to_exitcode(status) not in ((0, 130) if name == "serve" else (0,)):
        print(f"{name} failed:\n{log_text[-1000:]}", file=sys.stderr)
        return None
    if name not in COMMANDS:
        seconds = list(map(float, log_text.split()[-2:]))
    result.write_text(json.dumps([*seconds, usage.ru_maxrss / 1024]))
    return measure_case(name, directory, settings)


def format_title(name):
    options = re.findall(r"--quick|--effort \S+|--preset \S+", CASES[name].code)
    return f"`{' '.join(['aug', name, *options])}`" if name in COMMANDS else f"`{name}`"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the directory that holds massive_zh/ and thucnews/")
    parser.add_argument("names", nargs="*", help=f"cases to run: {', '.join(COMMANDS | CALLS)}")
    parser.add_argument("--size", choices=SIZES, help="only this one")
    parser.add_argument("--keep", type=Path, help="a directory to keep files and reuse results in")
    args = parser.parse_args()
    if unknown := set(args.names) - (COMMANDS | CALLS).keys():
        parser.error(f"no case is named {min(unknown)}")
    sizes = [args.size] if args.size else list(SIZES)
    mock = ThreadingHTTPServer(("127.0.0.1", 0), MockChatHandler)
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    common = {"data": str(args.data.resolve()), "endpoint": f"http://127.0.0.1:{mock.server_port}/v1"}

    print("| |", *(f"{size} input | s | CPU s | peak MB |" for size in sizes))
    print("|---|" + "---|--:|--:|--:|" * len(sizes))
    failed = False
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in args.names or COMMANDS | CALLS:
            cells = [format_title(name)]
            for size in sizes:
                directory = Path(args.keep or temporary_directory, size)
                directory.mkdir(parents=True, exist_ok=True)
                # For ten times the usual seeds, `aug run` generates 20,000 examples.
                settings = common | SIZES[size] | {"run_rows": min(SIZES[size]["rows"], 20_000)}
                found = measure_case(name, directory, settings)
                failed |= not found
                figures = "{:.2f} | {:.2f} | {:.0f}".format(*found) if found else "failed | | "
                cells += CASES[name].input.format(**settings), figures
            print("|", " | ".join(cells), "|", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
