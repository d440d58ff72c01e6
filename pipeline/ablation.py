"""What each stage adds: the same small model, trained on the corpus as it stood after each."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ..augment.replace import fill_templates
from ..nlu.config import RunConfig
from ..nlu.data.dataset import TrainingData
from ..nlu.recipes import QUICK
from ..nlu.train import train_student
from ..report.accuracy import Accuracy, score
from ..schemas.example import Example
from ..schemas.methods import GENERATOR_METHODS
from .work_directory import WorkDirectory

# Equal steps for every corpus, so that the comparison is of the examples alone.
EQUAL_STEPS = replace(QUICK, student=replace(QUICK.student, max_epochs=10**6))
CORPUS_COUNT = 4


def run_ablation_stage(
    work: WorkDirectory, data: TrainingData, test_sets: Mapping[str, Sequence[Example]], run_config: RunConfig
) -> dict[str, Accuracy]:
    def score_corpora() -> dict[str, Accuracy]:
        augmented = [example for example in data.rows if example.method not in GENERATOR_METHODS]
        corpora = {
            "seeds alone": data.schema.list_seeds(),
            "replacement": list(fill_templates(data.schema, len(augmented), run_config.random_seed)),
            "recombination": augmented,
            "generation": data.rows,
        }
        scores = {}
        for stage, examples in corpora.items():
            model = train_student(
                replace(data, rows=examples), EQUAL_STEPS, None, run_config
            ).create_predictor()
            for name, test_set in test_sets.items():
                predictions = model.predict(example.text for example in test_set)
                scores[f"BiLSTM, {stage}, on {name}"] = score(test_set, predictions)
        return scores

    return work.compute_cached(
        "ablation", (data, test_sets, run_config, QUICK), dict[str, Accuracy], score_corpora
    )
