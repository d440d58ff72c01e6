"""A fair score where the shipped model learns every seed: that of a small model trained without some.

Among a hundred seeds, one is often the only example of a phrase, so none can be spared.
"""

import logging
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..augment.mix import iterate_augmented
from ..nlu.config import RunConfig
from ..nlu.data.dataset import TrainingData
from ..nlu.recipes import QUICK
from ..nlu.train import train_student
from ..report.accuracy import Accuracy, score
from ..runtime.metadata import Calibration
from ..schemas.example import Example
from ..schemas.infer import build_schema
from ..schemas.sources import Sources
from .work_directory import WorkDirectory

log = logging.getLogger(__name__)

PROXY_STEP_SCALE = 0.4
PROXY_SCORE_NAME = "trial BiLSTM on held-out seeds"  # Stored as a key of report.json.


class ProxySplit(Struct, frozen=True):
    sources: Sources  # Without `held_out`.
    held_out: Sequence[Example]


class ProxyResult(Struct, frozen=True):
    accuracy: Accuracy
    calibration: Calibration


def run_proxy_stage(
    work: WorkDirectory, split: ProxySplit, row_count: int, run_config: RunConfig
) -> ProxyResult:
    """Train on `row_count` examples augmented from `split.sources`, and score on `split.held_out`."""
    schema, held_out = build_schema(split.sources), split.held_out
    log.info("The proxy model is scored on %d held-out seeds. The other models learn all.", len(held_out))

    def train_proxy() -> ProxyResult:
        data = TrainingData(
            rows=list(iterate_augmented(schema, row_count, run_config.random_seed)),
            schema=schema,
            dev=held_out,
        )
        model = train_student(
            data, QUICK, None, replace(run_config, step_scale=run_config.step_scale * PROXY_STEP_SCALE)
        )
        accuracy = score(held_out, model.create_predictor().predict(example.text for example in held_out))
        return ProxyResult(accuracy, model.metadata.calibration)

    return work.compute_cached(
        "proxy", (schema, held_out, row_count, run_config, QUICK), ProxyResult, train_proxy
    )
