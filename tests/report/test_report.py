import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

from augnlu.pipeline.corpus import save_augmented
from augnlu.pipeline.history import ModelHistory
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.report.accuracy import score
from augnlu.report.build import build_report
from augnlu.report.page import render_page
from augnlu.report.plots import MAX_BARS, MAX_CONFUSED_LABELS, build_confusion_matrix, build_histogram
from augnlu.report.terminal import print_report
from augnlu.schemas.example import Example, Slot
from augnlu.schemas.formats import write_examples
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.schema import Pool, Schema, Template, Value
from augnlu.schemas.storage.versioned import save_versioned

SCRIPT = '"><script>document.title="run"</script><img src=x onerror=alert(1)>'
SCHEMA = Schema(
    domains=(),
    intents=("total", "rank"),
    slots={"org": Pool(tuple(map(Value, ("保定", "唐山", "邢台", "沧州"))))},
    wordings=(Template(parse_markup("[保定](org)的电量", intent="total")),),
)
REPLACED = [parse_markup(f"[{org}](org)的电量", intent="total", method="replace") for org in ("保定", "唐山")]
GENERATED = [parse_markup("查查[邢台](org)用了多少", intent="total", method="generate")]


def build_report_with_text(text):
    """Build a report with `text` in every user-controlled field."""
    pieces = [text, Slot(text, text, 0, 0)]
    examples = [
        Example.from_pieces(pieces, domain=text, intent=text, method=method) for method in (None, text)
    ]
    predictions = [parse_markup(example.text, domain="other", intent="other") for example in examples]
    return build_report(examples, evaluations={text: score(examples, predictions)}, generation={text: 1})


class ParsedPage(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.links, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.names.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def work(aug, tiny_model):
    directory = WorkDirectory(Path("aug-out"))
    save_augmented(directory, SCHEMA, REPLACED + GENERATED)
    shutil.copytree(tiny_model, directory.model)
    history = ModelHistory(directory)
    history.save_evaluations(history.current_id, {"model on dev": score(REPLACED, REPLACED[:1] + GENERATED)})
    save_versioned(directory.rejection_counts, {"duplicates": 7})
    return directory


def test_generated_examples_are_compared_with_replaced_examples():
    report = build_report(REPLACED + GENERATED, SCHEMA)
    assert report.comparison == "1 rows (generate) against 2 rows (replace)"
    assert report.scores["bleu"].value == 0
    assert report.by_method["replace"].scores["bleu"].withheld == "these rows are the reference"
    assert [group.scores["new_wordings"].value for group in report.by_method.values()] == [0, 100]
    assert report.scores["value_coverage"].value == 75
    assert report.labels["intent"] == {"total": 3, "rank": 0}
    assert {name: group.rows for name, group in report.by_length.items()} == {"5-5": 2, "8-8": 1}


def test_comparison_falls_back_to_schema_templates():
    report = build_report(REPLACED, SCHEMA)
    assert "the schema's 1 templates" in report.comparison
    assert report.scores["copied"].value == 50


@pytest.mark.parametrize("examples", [REPLACED, GENERATED, [parse_markup("查电量"), parse_markup("查线损")]])
def test_scores_are_withheld_without_reference(examples):
    scores = build_report(examples).scores
    assert all("--reference" in scores[name].withheld for name in ("bleu", "mauve", "new_wordings"))


@pytest.mark.parametrize(
    "texts", [["查"], ["查", "查"], ["play some [jazz](genre)", "?"], ["电" * 5000, "查"]]
)
def test_tiny_corpora_are_reported(texts, capsys):
    examples = list(map(parse_markup, texts))
    report = build_report(examples, reference=examples)
    assert report.scores["bleu"].value == pytest.approx(100)
    assert report.scores["copied"].value == 100
    assert all(
        score.signature if score.value is not None else score.withheld for score in report.scores.values()
    )
    print_report(report)
    assert "rep-2" in capsys.readouterr().out
    assert examples[-1].text in ParsedPage(render_page(report)).text


def test_report_command_prints_tables_and_writes_html_and_json(aug, work):
    result = aug("report", "--quick")
    assert result.code == 0
    assert all(word in result.out for word in ("rep-4", "diversity", "BLEU", "MAUVE", "model on dev"))
    page = ParsedPage(work.report_html.read_text(encoding="utf-8"))
    assert "1 of 2 rows are wrong" in page.text and "Confusion of intents" in page.text
    printed = json.loads(aug("report", "--quick", "--json").out)
    assert printed == json.loads(work.report_json.read_bytes())
    assert printed["generation"] == {"duplicates": 7}


def test_external_corpus_ignores_work_directory(aug, work):
    write_examples([parse_markup("查电量")], Path("other.jsonl"))
    printed = json.loads(aug("report", "other.jsonl", "--reference", "other.jsonl", "--json").out)
    assert printed["scores"]["bleu"]["value"] == 100
    assert (printed["evaluations"], printed["generation"], printed["values"]) == ({}, {}, {})


def test_input_errors_preserve_existing_report(aug, work):
    aug("report", "--quick")
    before = work.report_json.read_bytes()
    for args in (["absent.jsonl"], ["--reference", "absent.jsonl"], [work.report_json], ["-w", "empty"]):
        result = aug("report", *args)
        assert result.code == 2 and result.err.startswith("Error: ")
    assert work.report_json.read_bytes() == before


def test_terminal_escapes_markup_and_control_codes(capsys):
    print_report(build_report_with_text("[/b]:cat:\x1b[2J"))
    output = capsys.readouterr().out
    assert "[/b]:cat:\\x1b[2J" in output and "\x1b" not in output and "🐈" not in output


def test_page_escapes_text_and_has_no_external_links():
    page = ParsedPage(render_page(build_report_with_text(SCRIPT)))
    assert SCRIPT in page.text
    assert {"svg", "mark"} <= page.names and not page.names & {"script", "img", "link"}
    assert all(link.startswith("#") for link in page.links)


@pytest.mark.parametrize(("split_names", "expected"), [(["dev", "test"], "dev"), (["test"], "test")])
def test_page_lists_errors_first_and_prefers_dev_to_test(split_names, expected):
    scores = {
        f"model on {name}": score([parse_markup(f"问{name}", intent="a")], [parse_markup("问")])
        for name in split_names
    }
    text = ParsedPage(render_page(build_report(REPLACED, evaluations=scores))).text
    assert [name for name in split_names if f"问{name}" in text] == [expected]
    assert text.index(f"Errors: model on {expected}") < text.index("rep-2")


def test_browser_renders_script_as_text(tmp_path, browse):
    path = tmp_path / "report.html"
    path.write_text(render_page(build_report_with_text(SCRIPT)), encoding="utf-8")
    dom = browse(path.as_uri())
    assert "<title>Corpus report</title>" in dom
    assert SCRIPT in ParsedPage(dom).text and not ParsedPage(dom).names & {"script", "img"}


def test_plots_are_bounded_and_preserve_counts():
    bars = build_histogram({1: 3, 2: 4, 9000: 5})
    assert len(bars) <= MAX_BARS and sum(bar.row_count for bar in bars) == 12
    matrix = build_confusion_matrix({f"{n:03}": {f"{n:03}": 9} for n in range(100)} | {"x": {"y": 2}})
    assert len(matrix.labels) == MAX_CONFUSED_LABELS and matrix.cells[-2][-1] == (2, 1)
