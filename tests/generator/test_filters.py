import pytest

from augnlu.generator.filters import Candidate, CandidateFilter
from augnlu.runtime.prediction import PredictedSlot, Prediction
from augnlu.schemas.formats.markup import parse_markup
from augnlu.schemas.schema import Pool, Schema, Template, Value


def parse_example(line):
    return parse_markup(line, intent="total")


SCHEMA = Schema(
    domains=(),
    intents=("total",),
    slots={
        "org": Pool((Value("保定"), Value("邯郸"), Value("单位"))),
        "indicator": Pool((Value("线损"), Value("线损率"))),
        "time": Pool(grammar="time"),
    },
    wordings=(Template(parse_example("[保定](org)这个单位的[线损](indicator)")),),
)


@pytest.mark.parametrize(
    ("line", "keywords", "words", "reason"),
    [
        ("[保定](org)的[线损](indicator)多少", ["保定", "线损"], ["多少"], None),
        ("[保定](org)那个单位怎么样", ["保定"], [], None),  # A known template leaves 单位 unlabelled too.
        ("[线损率](indicator)和[线损](indicator)", ["线损", "线损率"], [], None),
        ("[保定](org)是多少", ["保定", "线损"], [], "keywords"),
        ("[保定](org)的线损", ["保定", "线损"], [], "keywords"),
        ("[保定](org)和保定", ["保定"], [], "keywords"),
        ("[保定](org)是多少", ["保定"], ["排名"], "keywords"),
        ("[保定](org)是多少是多少", ["保定"], [], "fluency"),
        ("[保定](org)和邯郸", ["保定"], [], "unlabelled"),
        ("[线损](indicator)率是多少", ["线损"], [], "unlabelled"),
        ("[保定](org)上个月怎么样", ["保定"], [], "unlabelled"),
        ("[邯郸](org)好吗?", ["邯郸"], [], "duplicate"),
    ],
)
def test_rejection_is_counted_under_its_reason(line, keywords, words, reason):
    filters = CandidateFilter(SCHEMA, known=[parse_example("[邯郸](org)好吗？")])
    selected = filters.select_examples([Candidate(parse_example(line), keywords, words)])
    assert selected == ([] if reason else [parse_example(line)])
    assert [name for name, count in filters.counts.rejected.items() if count] == ([reason] if reason else [])


def test_repeated_candidate_is_rejected_as_duplicate():
    filters, candidate = CandidateFilter(SCHEMA), Candidate(parse_example("[保定](org)好吗"), ["保定"])
    assert len(filters.select_examples([candidate, candidate]) + filters.select_examples([candidate])) == 1
    assert str(filters.counts) == "1 of 3 outputs passed (rejected: 2 duplicates)"


def test_verifier_must_agree_on_the_intent_and_every_span():
    def build_prediction(intent, end):
        slots = (PredictedSlot("org", "", 0, end, 1.0),)
        return Prediction(text="", intent=intent, slots=slots, confidence=1.0, refused=False)

    predictions = {
        "保定好吗": build_prediction("total", 2),
        "保定第几": build_prediction("rank", 2),
        "保定市呢": build_prediction("total", 3),
    }
    filters = CandidateFilter(SCHEMA, verifier=lambda texts: [predictions[text] for text in texts])
    selected = filters.select_examples(
        Candidate(parse_example(f"[保定](org){text[2:]}"), ["保定"]) for text in predictions
    )
    assert [example.text for example in selected] == ["保定好吗"]
    assert filters.counts.rejected["agreement"] == 2
