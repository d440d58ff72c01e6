"""The manual's examples run, its links lead somewhere, and its tables keep up with the code."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from typer.main import get_command

from augnlu.cli import app

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {page: page.read_text(encoding="utf-8") for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]}
SHORT_RUN = ("--effort", 0.02, "-n", 400)


def find_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def strip_code_blocks(page):
    return re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", strip_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in sorted(PAGES) if find_code_blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tiny_work, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_work / "model", "aug-out/model")
    names = {}
    for block in find_code_blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)


def test_every_python_block_is_run():
    assert [page.name for page in PAGES if find_code_blocks(page, "py")] == []


def test_links_lead_to_a_file_and_a_heading():
    broken_links = []
    for page in PAGES:
        text = re.sub(r"`.*?`", "code", strip_code_blocks(page))  # Slot markup looks like a link.
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken_links.append(f"{page.name}: {file}#{anchor}")
    assert not broken_links


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES[ROOT / "README.md"]))
    assert listed == {page.name for page in DOCS.glob("*.md")}


def test_the_table_of_commands_has_each_one():
    listed = re.findall(r"^\| `aug ([a-z-]+)", PAGES[DOCS / "commands.md"], re.MULTILINE)
    assert sorted(listed) == sorted(get_command(app).commands)


@pytest.mark.parametrize(
    ("page", "pattern"), [("papers.md", r"\w+/[\w/.]*"), ("architecture.md", r"\w+/[\w/]+\.py")]
)
def test_documented_source_paths_exist(page, pattern):
    paths = re.findall(f"`({pattern})`", PAGES[DOCS / page])
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_tutorial_runs_as_written(aug, tmp_path, monkeypatch):
    """Only the size of the runs and the port are changed."""
    shutil.copytree(DOCS / "tutorial", tmp_path / "clone/docs/tutorial")
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setenv("no_proxy", "*")
    session = "".join(find_code_blocks(DOCS / "tutorial.md", "console"))
    port = "0"
    with ExitStack() as stack:
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            line, _, expected = step.replace("5005", port).partition("\n")
            match shlex.split(line):
                case ["cd", directory]:
                    monkeypatch.chdir(directory)
                case ["aug", "serve", *options]:
                    command = [sys.executable, "-m", "augnlu.cli", "serve", *options]
                    server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
                    stack.callback(server.kill)
                    port = re.match(r"Serving on http://127.0.0.1:(\d+)", server.stderr.readline())[1]
                case ["aug", "check", *options]:
                    result = aug("check", *options)
                    assert (result.code, result.out + result.err) == (0, expected)
                case ["aug", "run", *options]:
                    index = options.index("--effort")
                    result = aug("run", *options[:index], *options[index + 2 :], *SHORT_RUN, "--force")
                    assert result.code == 0 and strip_figures(result.err).endswith(strip_figures(expected))
                case ["aug", *words]:
                    result = aug(*words)
                    assert result.code == 0 and extract_outline(result.out) == extract_outline(expected)
                case _:
                    process = subprocess.run(
                        line, shell=True, check=True, capture_output=True, encoding="utf-8"
                    )
                    assert extract_outline(process.stdout) == extract_outline(expected)
    assert port != "0"


def strip_figures(text):
    return re.sub(r"[\d.]+%", "", text)


def extract_outline(output):
    """The text and the keys of the first prediction. Its labels would need the full training."""
    prediction = json.JSONDecoder().raw_decode(output)[0] if output else {}
    return prediction.get("text"), list(prediction)
