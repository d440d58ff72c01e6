import json
from pathlib import Path

from augnlu.schemas.formats import catalog, write_examples
from augnlu.schemas.formats.markup import parse_markup

CLEAN_EXAMPLES = [("[保定](org)电量", "ask"), ("[保定](org)线损", "ask"), ("查[保定](org)", "ask")]


def write_corpus(name, examples):
    write_examples([parse_markup(line, intent=intent) for line, intent in examples], name)


def collect_findings(result, level):
    return {(finding["kind"], finding["file"], finding["row"]) for finding in json.loads(result.out)[level]}


def test_clean_file_has_no_findings(aug):
    write_corpus("a.jsonl", CLEAN_EXAMPLES)
    assert aug("check", "a.jsonl") == (0, "", "a.jsonl: rows 3, errors 0, warnings 0\n")


def test_check_reports_all_errors_at_once(aug):
    span = {"text": "保定", "slots": [{"name": "org", "value": "雄县", "start": 0, "end": 2}]}
    Path("a.jsonl").write_text(f'{json.dumps(span)}\nnonsense\n{{"text": ""}}\n')
    Path("v.csv").write_text("slot,value\norg,\n")
    result = aug("check", "a.jsonl", "--values", "v.csv", "--test", "missing.jsonl")
    assert result.code == 2
    locations = ["a.jsonl, row 1", "a.jsonl, row 2", "a.jsonl, row 3", "missing.jsonl", "v.csv, row 2"]
    assert [line.split(": ")[1] for line in result.out.splitlines()] == locations


def test_check_reports_each_warning_kind(aug):
    examples = [
        ("[保定](org)电量？", "Ask"),
        CLEAN_EXAMPLES[1],
        ("雄县的量", "ask"),
        ("保定呢", "ask"),
        ("[ 唐县](org)", "ask"),
        ("好", None),
    ]
    write_corpus("a.jsonl", [*CLEAN_EXAMPLES, *examples, ("cabs", "ask")])
    write_corpus("t.jsonl", [("查 [保定](org)", "ask"), ("再见", "bye")])
    Path("v.csv").write_text("slot,value\norg,雄县\norg,ab\n", encoding="utf-8")
    result = aug("check", "a.jsonl", "--values", "v.csv", "--test", "t.jsonl", "--json")
    assert result.code == 0
    assert collect_findings(result, "warnings") == {
        ("conflict", "a.jsonl", 4),
        ("similar labels", "a.jsonl", 4),
        ("rare label", "a.jsonl", 4),
        ("duplicate", "a.jsonl", 5),
        ("unlabelled value", "a.jsonl", 6),
        ("unlabelled value", "a.jsonl", 7),
        ("odd row", "a.jsonl", 8),
        ("odd row", "a.jsonl", 9),
        ("overlap", "t.jsonl", 1),
        ("unseen label", "t.jsonl", 2),
    }


def test_check_rejects_undeclared_label(aug):
    write_corpus("a.jsonl", [("[保定](org)", "query_total"), ("[保定](ogr)呢", "query_total")])
    result = aug("check", "a.jsonl", "--schema", "power", "--json")
    assert result.code == 2
    assert collect_findings(result, "errors") == {("unknown label", "a.jsonl", 2)}


def test_check_accepts_schema_without_templates(aug):
    write_corpus("a.jsonl", [*CLEAN_EXAMPLES, ("雄县呢", "bye")])
    Path("s.yaml").write_text("intents: [ask]\nvalues:\n  org: [雄县]\n", encoding="utf-8")
    result = aug("check", "a.jsonl", "--schema", "s.yaml", "--json")
    assert collect_findings(result, "errors") == {("unknown label", "a.jsonl", 4)}
    assert ("unlabelled value", "a.jsonl", 4) in collect_findings(result, "warnings")


def test_check_escapes_control_characters(aug):
    write_corpus("a.jsonl", [("好", "\x1b[2J"), ("好", "ask")])
    output = aug("check", "a.jsonl").out
    assert "\x1b" not in output and "\\x1b[2J" in output


def test_check_rejects_unknown_domain_in_value_table(aug):
    write_examples([parse_markup("[保定](org)电量", domain="电量")], "a.jsonl")
    Path("v.csv").write_text("slot,value,domain\norg,雄县,线损\n", encoding="utf-8")
    result = aug("check", "a.jsonl", "--values", "v.csv", "--json")
    assert collect_findings(result, "errors") == {("unknown label", "v.csv", 2)}


def test_run_reads_seeds_once_and_summarizes_warnings(aug, monkeypatch):
    Path("a.yml").write_text(
        "nlu:\n- intent: ask\n  examples: |\n    - [保定](org)电量\n    - [保定](org)电量\n"
        "- lookup: city\n  examples: |\n    - 雄县\n",
        encoding="utf-8",
    )
    opened_paths, read_rows = [], catalog.read_rows

    def record_read(context, *args):
        opened_paths.append(context.path)
        return read_rows(context, *args)

    monkeypatch.setattr(catalog, "read_rows", record_read)
    # With nothing to score on, --ablate stops the run after the inputs are checked.
    result = aug("run", "a.yml", "--quick", "--ablate", "--holdout", 0)
    assert "--ablate has nothing to score on" in result.err
    assert opened_paths == [Path("a.yml")]
    assert result.err.count("matches no slot") == 1
    assert "unused lookup (1), duplicate (1), rare label (2)" in result.err


def test_run_rejects_unlabelled_seeds(aug):
    write_corpus("a.jsonl", [("你好", None)])
    result = aug("run", "a.jsonl", "--quick")
    assert result.code == 2 and "a.jsonl: no row has a domain" in result.err
