"""Writing a review, and applying it after edits by the user and conversions by a spreadsheet."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from openpyxl import Workbook, load_workbook

from augnlu.quality.noise.corrections import apply_review
from augnlu.quality.noise.review import Suspect, write_review
from augnlu.schemas.errors import InputError
from augnlu.schemas.example import Example, Slot
from augnlu.schemas.formats import read_corpus, write_examples
from augnlu.schemas.formats.markup import parse_markup

CLEAN = [
    parse_markup("[保定](org)的电量", domain="电量", intent="007", extra={"id": 1, "action": "drop"}),
    parse_markup(" 😀[雄县](org)𠮷 [3月](time)电费?", domain="电费", intent="query", seed=4),
    parse_markup("=1+1", domain="电费", intent="007", extra={"notes": ["a", {"b": None}]}),
    parse_markup("[今天](time)没有问题", domain="电量", intent="query"),
]
CLEAN[1] = replace(CLEAN[1], slots=(replace(CLEAN[1].slots[0], canonical="雄县公司"), CLEAN[1].slots[1]))
NOISY = [
    replace(CLEAN[0], intent="query"),
    replace(CLEAN[1], slots=CLEAN[1].slots[:1]),
    replace(CLEAN[2], domain="电量"),
    CLEAN[3],
]
SUSPECTS = [
    Suspect(index, 0.9, (field,), CLEAN[index]) for index, field in enumerate(["intent", "slots", "domain"])
]
SOURCE, SHEET, OUTPUT = Path("rows.jsonl"), Path("review.csv"), Path("out.jsonl")


@pytest.fixture
def lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_examples(NOISY, SOURCE)
    write_review(read_corpus(SOURCE), SUSPECTS, SHEET)
    with SHEET.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_review(lines, encoding="utf-8"):
    with SHEET.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file).writerows([lines[0], *(line.values() for line in lines)])


def apply_and_read(review=SHEET, **options):
    apply_review(SOURCE, review, OUTPUT, **options)
    return read_corpus(OUTPUT).rows


@pytest.mark.parametrize("name", ["r.jsonl", "r.xlsx", "r.csv", "r.tsv"])
def test_unedited_review_is_applied_only_with_apply_all(lines, name):
    for suspects, expected in ((SUSPECTS, CLEAN), ([], NOISY)):
        write_review(read_corpus(SOURCE), suspects, Path(name))
        assert apply_and_read(Path(name)) == NOISY
        assert apply_and_read(Path(name), apply_all=True) == expected


@pytest.mark.parametrize("replacement", ["?", "??"])
def test_review_survives_sorting_and_gbk_encoding(lines, replacement):
    translation = str.maketrans({"😀": replacement, "𠮷": replacement})
    save_review(
        [{key: cell.translate(translation) for key, cell in line.items()} for line in reversed(lines)], "gbk"
    )
    assert apply_and_read() == NOISY
    assert apply_and_read(apply_all=True) == CLEAN


def test_review_survives_numeric_conversion_in_a_workbook(lines):
    workbook = Workbook()
    workbook.active.append(["复核表"])
    workbook.active.append([*lines[0], "备注"])
    for line in lines:
        workbook.active.append(
            [int(cell) if cell.isdigit() else cell for cell in (line | {"text": ""}).values()]
        )
    workbook.save("saved.xlsx")
    assert apply_and_read(Path("saved.xlsx")) == NOISY
    assert apply_and_read(Path("saved.xlsx"), apply_all=True) == CLEAN


def test_actions_and_edits_override_suggestions(lines, aug):
    lines[0] |= {"suggested_intent": "", "suggested_domain": "电费", "suggested_slots": "保定的[电量](TIME)"}
    lines[1]["action"], lines[2]["action"] = "Keep", "删除"
    save_review(lines)
    result = aug("denoise", SOURCE, "--apply", SHEET, "-o", OUTPUT)
    assert "1 corrected, 1 dropped" in result.err
    first = replace(NOISY[0], domain="电费", slots=(Slot("time", "电量", 3, 5),))
    assert read_corpus(OUTPUT).rows == [first, NOISY[1], NOISY[3]]


def test_unreviewed_lines_are_counted_and_need_the_all_option(lines, aug):
    save_review([lines[0] | {"action": "接受"}, lines[1] | {"action": "reject"}, lines[2]])
    result = aug("denoise", SOURCE, "--apply", SHEET, "-o", OUTPUT)
    assert "not applied: 1" in result.err and "--all" in result.err
    assert read_corpus(OUTPUT).rows == [CLEAN[0], *NOISY[1:]]
    result = aug("denoise", SOURCE, "--apply", SHEET, "--all", "-o", OUTPUT)
    assert "not applied" not in result.err
    assert read_corpus(OUTPUT).rows == [CLEAN[0], NOISY[1], *CLEAN[2:]]


def test_accepted_workbook_line_is_apply_and_read(lines):
    review = Path("review.xlsx")
    write_review(read_corpus(SOURCE), SUSPECTS, review)
    workbook = load_workbook(review)
    workbook.active.cell(3, list(lines[0]).index("action") + 1, "accept")
    workbook.save(review)
    assert apply_and_read(review) == [NOISY[0], CLEAN[1], *NOISY[2:]]


def test_json_lines_without_an_action_key_are_read(lines):
    """Earlier reviews have no `action` key, and these are their digests."""
    review = Path("review.jsonl")
    records = [
        {
            "row": 1,
            "text": "保定的电量",
            "domain": "电量",
            "intent": "query",
            "slots": [{"name": "org", "value": "保定", "start": 0, "end": 2}],
            "suggested_intent": "007",
            "check": "x42958ed4-x9ff0be14",
        },
        {
            "row": 3,
            "text": "=1+1",
            "domain": "电量",
            "intent": "007",
            "suggested_domain": "电费",
            "check": "xb49006d8-x90a8ff74",
        },
    ]
    records[0]["suggested_domain"] = "电费"
    review.write_text("\n".join(map(json.dumps, records)))
    assert apply_and_read(review) == [replace(CLEAN[0], domain="电费"), *NOISY[1:]]


@pytest.mark.parametrize("option", ["--all", "--new-labels"])
def test_apply_options_are_rejected_without_apply(lines, aug, option):
    result = aug("denoise", SOURCE, "--quick", option, "-o", OUTPUT)
    assert (result.code, OUTPUT.exists()) == (2, False)
    assert f"{option} cannot be used without --apply" in result.err


@pytest.mark.parametrize(
    "option", ["--rule confusion", "--folds 3", "--seed 1", "--encoder other", "--quick"]
)
def test_search_options_warn_with_apply(lines, aug, option):
    result = aug("denoise", SOURCE, "--apply", SHEET, "--all", *option.split(), "-o", OUTPUT)
    assert (result.code, read_corpus(OUTPUT).rows) == (0, CLEAN)
    assert result.err.count("is not used") == 1
    assert f"{option.split()[0]} is not used with --apply" in result.err


def test_encoder_option_warns_with_quick(lines, aug):
    result = aug("denoise", SOURCE, "--quick", "--encoder", "./missing", "-o", OUTPUT)
    assert (result.code, OUTPUT.exists()) == (0, True)
    assert "--encoder is not used with --quick" in result.err


def test_edited_json_lines_are_apply_and_read(lines):
    review = Path("review.jsonl")
    write_review(read_corpus(SOURCE), SUSPECTS, review)
    records = [json.loads(line) for line in review.read_text("utf-8").splitlines()]
    records[1]["suggested_slots"] = []
    review.write_text(json.dumps(records[1]))
    assert apply_and_read(review) == [NOISY[0], replace(NOISY[1], slots=()), *NOISY[2:]]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"row": "4"}, "does not match row 4"),
        ({"check": ""}, "is empty"),
        ({"check": "x1234"}, "truncated"),
        ({"action": "ok?"}, "is not known"),
        ({"suggested_intent": "qeury"}, "--new-labels"),
        ({"intent": "007"}, "under `suggested_intent`"),
        ({"text": "保定的[电量](org)"}, "under `suggested_slots`"),
        ({"suggested_slots": "[北京](org)的电量"}, "must read"),
        ({"suggested_slots": "[保定](ogr)的电量"}, "no row has the slot"),
    ],
)
def test_invalid_line_aborts_with_its_row_number(lines, edit, message):
    save_review([lines[0] | edit, *lines[1:]])
    with pytest.raises(InputError, match=message) as error:
        apply_and_read()
    assert (error.value.path, error.value.row, OUTPUT.exists()) == (SHEET, 2, False)


def test_conflicting_lines_are_rejected(lines):
    save_review([lines[0] | {"action": "accept"}, lines[0] | {"action": "drop"}])
    with pytest.raises(InputError, match="an earlier line"):
        apply_and_read()


def test_new_labels_option_allows_unknown_labels(lines):
    save_review([lines[0] | {"suggested_intent": "rank"}])
    assert apply_and_read(new_labels=True)[0].intent == "rank"


@pytest.mark.parametrize("examples", [NOISY[1:], NOISY[::-1], CLEAN])
def test_review_of_a_modified_corpus_is_rejected(lines, examples):
    write_examples(examples, SOURCE)
    with pytest.raises(InputError, match="as it is now"):
        apply_and_read()


def test_denoise_never_overwrites_inputs_or_edited_reviews(lines, aug):
    save_review([lines[0] | {"suggested_intent": "query"}])
    before = SHEET.read_bytes(), SOURCE.read_bytes()
    assert "would be lost" in aug("denoise", SOURCE, "--quick", "-o", SHEET).err
    for output in (SOURCE, SHEET):
        assert "overwrite" in aug("denoise", SOURCE, "--apply", SHEET, "-o", output).err
    assert (SHEET.read_bytes(), SOURCE.read_bytes()) == before


def test_apply_preserves_rasa_synonyms(tmp_path):
    source, review, output = (tmp_path / name for name in ("nlu.yml", "review.csv", "out.yml"))
    sections = {"intent: a": "[保定](org)", "intent: b": "你好", "synonym: 保定": "保定市"}
    source.write_text(
        "nlu:\n" + "".join(f"- {k}\n  examples: |\n    - {v}\n" for k, v in sections.items()), "utf-8"
    )
    corpus = read_corpus(source)
    write_review(corpus, [Suspect(1, 1, ("intent",), replace(corpus.rows[1], intent="a"))], review)
    apply_review(source, review, output, apply_all=True)
    assert [example.intent for example in read_corpus(output).rows] == ["a", "a"]
    assert read_corpus(output).vocabulary.synonyms["保定市"] == "保定"


_TEXT = st.text("电a1 ?😀[]()\\'=\t,\"", max_size=5)


@given(_TEXT, _TEXT, _TEXT)
def test_any_span_round_trips_through_gbk(tmp_path_factory, before, inside, after):
    directory = tmp_path_factory.mktemp("spans")
    source, review, output = (directory / name for name in ("rows.jsonl", "review.csv", "out.jsonl"))
    example = Example.from_pieces([before, Slot("x", f"😀{inside}量", 0, 0), after])
    write_examples([replace(example, slots=()), example], source)
    write_review(read_corpus(source), [Suspect(0, 1, ("slots",), example)], review)
    review.write_bytes(review.read_text("utf-8-sig").encode("gbk", "replace"))
    assert apply_review(source, review, output).unreviewed == 1
    apply_review(source, review, output, apply_all=True)
    assert read_corpus(output).rows == [example, example]


def test_gbk_review_with_few_chinese_characters_is_detected(tmp_path):
    source, review, output = (tmp_path / name for name in ("rows.jsonl", "review.csv", "out.jsonl"))
    example = parse_markup("电[😀电量](x)电")
    write_examples([replace(example, slots=()), example], source)
    write_review(read_corpus(source), [Suspect(0, 1, ("slots",), example)], review)
    review.write_bytes(review.read_text("utf-8-sig").encode("gbk", "replace"))
    assert apply_review(source, review, output, apply_all=True).changed == 1
