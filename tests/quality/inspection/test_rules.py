"""The rule parser, and each rule type on conversations with fixed predictions."""

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from augnlu.quality.inspection.conversations import Conversation, Message
from augnlu.quality.inspection.events import score_conversation
from augnlu.quality.inspection.rule_file import MAX_BYTES, MAX_RULES, read_rules
from augnlu.runtime.labels import Labels
from augnlu.runtime.prediction import PredictedSlot, Prediction
from augnlu.schemas.errors import InputError
from augnlu.schemas.formats.markup import parse_markup

LABELS = Labels(("power", "other"), ("greet", "report", "send", "urge"), ("fee", "place"), (), ())
HEADER = "speakers: [a, c]\nrules:\n"


@pytest.fixture(scope="module")
def rule_parser(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.yaml"

    def parse_rules(text, labels=LABELS):
        path.write_text(text, encoding="utf-8")
        return read_rules(path, labels)

    return parse_rules


def build_conversation(script):
    """`speaker intent [text]`, ten seconds apart. `?` after the intent is low confidence, and `!` refused."""
    messages = []
    for row, turn in enumerate(filter(None, script.split("; ")), 1):
        speaker, intent, *text = turn.split(" ")
        parsed, confidence = parse_markup(" ".join(text) or "嗯"), 0.2 if "?" in intent else 0.9
        prediction = Prediction(
            text=parsed.text,
            domain="other" if "greet" in intent else "power",
            intent=intent.strip("?!"),
            slots=tuple(
                PredictedSlot(s.name, s.value, s.start, s.end, confidence, {"石市": "石家庄"}.get(s.value))
                for s in parsed.slots
            ),
            confidence=confidence,
            refused="!" in intent,
        )
        messages.append(Message(row, speaker, parsed.text, seconds=10.0 * row, predictions=(prediction,)))
    return Conversation("1", messages)


def find_events(rule_parser, rule, script):
    return score_conversation(
        build_conversation(script), rule_parser(f"{HEADER}- {{name: r, points: 30, {rule}}}")
    ).events


REPORT = "said: {intent: report}, "
CASES = [  # The rule; a conversation that fires it, with the rows of evidence; one that does not.
    ("said: {intent: [urge, send]}", "a greet; c urge", [2], "a greet; c report"),
    ("said: {domain: other}", "a greet", [1], "a send"),
    ("said: {speaker: a, intent: urge}", "c urge; a urge", [2], "c urge; a send"),
    ("said: {slot: place}", "c report [保定](place)", [1], "c report [5元](fee)"),
    ("said: {slot: place, value: 石家庄}", "c report [石市](place)", [1], "c report [保定](place)"),
    ("said: {slot: fee, above: 500}", "c urge [一千块](fee)", [1], "c urge [500元](fee)"),
    ("said: {slot: fee, above: 500元}", "c urge [2万元](fee)", [1], "c urge [900度](fee)"),
    ("said: {slot: fee, below: 10}", "c urge [5](fee)", [1], "c urge [50](fee); c urge [不少](fee)"),
    ("said: {contains: [不归我管, VIP]}", "a send 不归，我管; a send ｖｉｐ", [1, 2], "a send 归我管"),
    ("said: {contains: '(a+)+$'}", "a send (a+)+$", [1], "a send " + "a" * 99),
    ("said: {intent: urge}, at_least: 2", "c urge; a send; c urge", [1, 3], "c urge; a send"),
    ("never: {intent: greet}", "a send", [], "a send; a greet"),
    ("never: {speaker: a, intent: greet}", "", [], "a greet"),
    ("never: {speaker: a, intent: greet, first: 1}", "a send; a greet", [1], "c urge; a greet"),
    ("never: {speaker: a, intent: greet, last: 1}", "a greet; a send", [2], "a greet; c urge"),
    (REPORT + "never: {slot: place}", "c report", [1], "c urge [保定](place); c report"),
    (REPORT + "followed_by: {intent: urge}", "c report; a send; c urge", [1, 3], "c urge; c report"),
    (REPORT + "followed_by: {intent: report}", "c report; c report", [1, 2], "c report"),
    (REPORT + "preceded_by: {intent: urge}", "c urge; c report", [1, 2], "c report; c urge"),
    (REPORT + "not_followed_by: {intent: send}", "c report; a send; c report", [3], "c report; a send"),
    (REPORT + "not_preceded_by: {intent: greet}", "c report; a greet", [1], "a greet; c report"),
    (
        REPORT + "not_followed_by: {intent: send, within_messages: 1}",
        "c report; c urge; a send",
        [1],
        "c report; a send",
    ),
    (
        REPORT + "not_followed_by: {intent: send, within_seconds: 20}",
        "c report; c urge; c urge; a send",
        [1],
        "c report; c urge; a send",
    ),
]


@pytest.mark.parametrize(("rule", "script", "rows"), [case[:3] for case in CASES])
def test_rule_fires_with_its_evidence(rule_parser, rule, script, rows):
    (event,) = find_events(rule_parser, rule, script)
    assert (event.points, event.doubtful, [message.row for message in event.evidence]) == (30, False, rows)


@pytest.mark.parametrize(("rule", "script"), [(case[0], case[3]) for case in CASES])
def test_rule_does_not_fire_without_a_match(rule_parser, rule, script):
    assert find_events(rule_parser, rule, script) == []


@pytest.mark.parametrize(
    ("rule", "script", "rows"),
    [
        ("said: {intent: urge}", "c urge?", [1]),
        ("said: {intent: urge}", "c urge!", [1]),
        ("said: {slot: place}", "c urge? [保定](place)", [1]),
        ("said: {intent: urge}, at_least: 2", "c urge; c urge?", [1, 2]),
        ("never: {intent: greet}", "a send; a greet?", [2]),
        (REPORT + "followed_by: {intent: urge}", "c report; c urge?", [1, 2]),
        (REPORT + "not_followed_by: {intent: send}", "c report; a send?", [1, 2]),
    ],
)
def test_event_from_an_uncertain_prediction_deducts_no_points(rule_parser, rule, script, rows):
    (event,) = find_events(rule_parser, rule, script)
    assert (event.points, event.doubtful, [message.row for message in event.evidence]) == (0, True, rows)


def test_contains_ignores_prediction_confidence(rule_parser):
    assert [event.points for event in find_events(rule_parser, "said: {contains: 滚}", "a urge! 滚")] == [30]


def test_deductions_accumulate_and_clamp_at_zero(rule_parser):
    rules = rule_parser(
        f"pass_score: 40\n{HEADER}- {{name: u, points: 60, said: {{intent: urge}}}}\n"
        "- {name: s, points: 70, said: {intent: send}}"
    )
    results = [
        score_conversation(build_conversation(script), rules)
        for script in ("a greet", "c urge; c urge", "c urge; a send")
    ]
    assert [(result.score, result.passed) for result in results] == [(100, True), (40, True), (0, False)]


def test_parser_reports_all_errors_with_line_and_nearest_name(rule_parser):
    with pytest.raises(InputError) as caught:
        rule_parser(
            """speakers: [agent, customer]
rules:
  - name: one
    points: many
    said:
      speaker: agnet
      intent: gret
      slot: [fee, plcae]
  - name: one
    points: 5
    folowed_by: {intent: urge}
    never: {intent: , above: 5}
  - {name: three, points: 5, at_least: 2, never: {contains: [甲，乙]}}
  - {name: four, points: 5}
  - {points: 5, said: greet}
"""
        )
    expected = [
        (4, "whole number"),
        (6, "Did you mean 'agent'"),
        (7, "Did you mean 'greet'"),
        (8, "Did you mean 'place'"),
        (9, "two rules"),
        (11, "Did you mean 'followed_by'"),
        (12, "`intent` is empty"),
        (12, "Add `slot`"),
        (13, "ASCII commas"),
        (13, "Add `said`"),
        (14, "looks for nothing"),
        (15, "no `name`"),
        (15, "`key: value` pairs"),
    ]
    lines = str(caught.value).splitlines()[1:]
    for line, (row, phrase) in zip(lines, expected, strict=True):
        assert f"rules.yaml, row {row}: " in line and phrase in line


def test_parser_rejects_label_type_missing_from_the_model(rule_parser):
    with pytest.raises(InputError, match="row 3: the model has no slots"):
        rule_parser(
            HEADER + "- {name: r, points: 1, said: {slot: fee}}", Labels((None,), ("greet",), (), (), ())
        )


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ALIAS_BOMB, "aliases repeat"),
        ("rules: " + "[" * 5000 + "]" * 5000, "nesting"),
        ("rules: &loop [*loop]", "no earlier anchor"),
        ("#" * (MAX_BYTES + 1), "1 MB"),
        (HEADER + "- {}\n" * (MAX_RULES + 1), "more than 1,000 rules"),
        (HEADER + "- !!python/object/apply:builtins.print [x]", "`key: value` pairs"),
        ("", "`key: value` pairs"),
    ],
    ids=["aliases", "nesting", "cycle", "size", "rules", "code", "empty"],
)
def test_parser_rejects_oversized_and_malformed_files(rule_parser, text, expected):
    with pytest.raises(InputError, match=expected):
        rule_parser(text)


SCALARS = ["a", "urge", "fee", "power", "2", "0", "-1", "nan", "1e999", "9" * 400, "5元", "", " ", "，"]
KEYS = "speakers channels rules name points said never followed_by at_least intent slot value above first"
YAML_NODES = st.recursive(
    st.sampled_from(SCALARS) | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=5,
)
VALID_RULES = """
speakers: {a: [x], c: [y]}
channels: [a, c]
min_confidence: 0.4
pass_score: 70
rules:
- name: r
  category: k
  points: 5
  at_least: 1
  said: {speaker: c, slot: [fee], above: 1, below: 9元, value: 5元, last: 2}
  not_followed_by: {domain: power, contains: [好], within_messages: 2, within_seconds: 9}
  never: {intent: greet, first: 1}
"""


def iterate_nodes(node):
    for key in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
        yield node, key
        yield from iterate_nodes(node[key])


def is_rejected_or_runs(rule_parser, text):
    try:
        rules = rule_parser(text)
    except InputError as error:
        return "rules.yaml" in str(error)
    return 0 <= score_conversation(build_conversation("c urge [5元](fee); a send"), rules).score <= 100


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 999), st.none() | YAML_NODES), min_size=1, max_size=2))
def test_mutated_rules_are_rejected_or_run(rule_parser, changes):
    document = yaml.load(VALID_RULES, yaml.CBaseLoader)
    for index, replacement in changes:
        nodes = list(iterate_nodes(document))
        node, key = nodes[index % len(nodes)]
        if replacement is None:
            del node[key]
        else:
            node[key] = replacement
    assert is_rejected_or_runs(rule_parser, yaml.dump(document, Dumper=yaml.CSafeDumper, allow_unicode=True))


@given(st.integers(0, len(VALID_RULES)), st.integers(0, 9), st.text("{}[]:,-&*!|>?#'\"\n\t <a，", max_size=4))
@example(0, 0, "")
def test_mistyped_rules_are_rejected_or_run(rule_parser, start, length, insertion):
    assert is_rejected_or_runs(rule_parser, VALID_RULES[:start] + insertion + VALID_RULES[start + length :])
