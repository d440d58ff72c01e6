import pytest

from augnlu.schemas.formats import read_examples
from augnlu.schemas.loading import load_schema


@pytest.fixture(scope="module")
def power():
    return load_schema()


def test_bundled_schema_uses_all_declared_labels(power):
    examples = [template.example for template in power.wordings]
    assert (len(power.domains), len(power.intents), len(power.slots)) == (6, 5, 24)
    assert len({(example.domain, example.intent) for example in examples}) == 30
    assert {slot.name for example in examples for slot in example.slots} == set(power.slots)
    assert (
        len({example.wording() for example in {example.seed: example for example in examples}.values()})
        >= 450
    )


def test_bundled_schema_excludes_benchmark_questions(power, shared_data):
    questions = {
        example.text
        for name in ("seeds", "dev")
        for example in read_examples(shared_data / f"power/{name}.jsonl")
    }
    assert not questions & {template.example.text for template in power.wordings}
