import numpy as np

from augnlu.runtime.decode import Decoder
from augnlu.runtime.early_exit import run_stages
from augnlu.runtime.inputs import Inputs
from augnlu.runtime.labels import Labels

LABELS = Labels((None,), ("a", "b"), (), ((None, "a"), (None, "b")), ())
# The intent that each of three rows gets at each of five stages.
INTENTS = np.array([[0, 0, 0, 1, 1], [0, 1, 1, 1, 0], [0, 1, 0, 1, 0]])


def run_early_exit(patience, min_probability=0):
    rows_by_stage = []

    def create_stage(index):
        def compute_scores(rows, features):
            rows_by_stage.append(rows.tolist())
            intent = np.log(np.eye(2) * 0.8 + 0.1)[INTENTS[rows, index]]
            return np.zeros((len(rows), 1)), intent, np.zeros((len(rows), 3, 1)), np.zeros(len(rows)), rows

        return compute_scores

    inputs = Inputs(np.arange(3), np.full(3, 3), np.zeros((3, 3, 1)))
    decoded = run_stages(
        [create_stage(n) for n in range(5)],
        inputs,
        Decoder(LABELS, np.zeros((1, 1))),
        patience,
        min_probability,
    )
    return decoded.intent.tolist(), rows_by_stage


def test_row_exits_with_its_stable_prediction():
    assert run_early_exit(patience=1) == ([0, 1, 0], [[0, 1, 2], [0, 1, 2], [1, 2], [2], [2]])
    assert run_early_exit(patience=2) == ([0, 1, 0], [[0, 1, 2], [0, 1, 2], [0, 1, 2], [1, 2], [2]])


def test_large_patience_runs_all_stages():
    assert run_early_exit(patience=4)[0] == [1, 0, 0]


def test_row_below_min_probability_does_not_exit():
    assert run_early_exit(patience=1, min_probability=0.85)[0] == [0, 1, 0]
    assert run_early_exit(patience=1, min_probability=0.95)[0] == [1, 0, 0]
