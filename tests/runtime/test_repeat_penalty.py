import tracemalloc

import numpy as np
import pytest
from msgspec.structs import replace

from augnlu.runtime import repeat_penalty
from augnlu.runtime.decode import Decoder, Scores
from augnlu.runtime.labels import BANNED, Labels
from augnlu.schemas.formats.markup import parse_markup

OUT, FROM, IN_FROM, TO, IN_TO = range(5)
UNREPEATED_LABELS = Labels.from_examples([parse_markup("[甲](from)到[乙](to)")])
REPEATED_LABELS = Labels.from_examples([parse_markup("[甲](from)到[乙](to)和[丙](to)")])


def decode_rows(labels, *rows):
    """Each row gives, for each position, the probabilities of some tags."""
    emissions = np.full((len(rows), len(rows[0]) + 2, 5), BANNED, np.float32)
    emissions[:, [0, -1], OUT] = 0
    for index, row in enumerate(rows):
        for position, probabilities in enumerate(row, 1):
            emissions[index, position] = np.log([probabilities.get(tag, 1e-9) for tag in range(5)])
    transitions = np.where(labels.compute_allowed_transitions(), 0, BANNED).astype(np.float32)
    zeros = np.zeros((len(rows), 1))
    return Decoder(labels, transitions)(Scores(zeros, zeros, emissions, zeros))


TWO_DESTINATIONS = [{TO: 0.8, FROM: 0.2}, {OUT: 1}, {TO: 0.9, FROM: 0.1}]
SPLIT_VALUE = [{TO: 1}, {TO: 0.8, IN_TO: 0.2}, {IN_TO: 1}]
CONFIDENT_REPEAT = [{TO: 1}, {OUT: 1}, {TO: 0.9999, OUT: 0.0001}]


def test_repeat_fraction_counts_spans_after_the_first():
    assert REPEATED_LABELS.repeat_fractions == {"from": 0, "to": 0.5}


@pytest.mark.parametrize(
    ("labels", "row", "tags"),
    [
        (UNREPEATED_LABELS, TWO_DESTINATIONS, [FROM, OUT, TO]),
        (UNREPEATED_LABELS, SPLIT_VALUE, [TO, IN_TO, IN_TO]),
        (UNREPEATED_LABELS, CONFIDENT_REPEAT, [TO, OUT, TO]),
        (REPEATED_LABELS, TWO_DESTINATIONS, [TO, OUT, TO]),
        (replace(UNREPEATED_LABELS, repeat_fractions={}), SPLIT_VALUE, [TO, TO, IN_TO]),
    ],
)
def test_slot_repeats_only_if_frequent_in_training_or_confident(labels, row, tags):
    assert decode_rows(labels, row).tags[0, 1:-1].tolist() == tags


def test_batched_decoding_equals_single_row_decoding():
    rows = [CONFIDENT_REPEAT, TWO_DESTINATIONS, [{OUT: 1}] * 3, SPLIT_VALUE]
    assert decode_rows(UNREPEATED_LABELS, *rows).tags.tolist() == [
        decode_rows(UNREPEATED_LABELS, row).tags[0].tolist() for row in rows
    ]


def test_long_row_keeps_only_its_highest_margin_span():
    weak, strong = [{TO: 0.6, OUT: 0.4}, {OUT: 1}], [{TO: 0.9, OUT: 0.1}, {OUT: 1}]
    tags = decode_rows(UNREPEATED_LABELS, weak * 70 + strong + weak * 70).tags[0, 1:-1]
    assert tags.tolist() == [OUT] * 140 + [TO] + [OUT] * 141


def test_chunk_size_does_not_change_the_tags(monkeypatch):
    monkeypatch.setattr(repeat_penalty, "MAX_CHUNK_ELEMENTS", 1)
    tags = decode_rows(UNREPEATED_LABELS, TWO_DESTINATIONS, CONFIDENT_REPEAT, SPLIT_VALUE).tags[:, 1:-1]
    assert tags.tolist() == [[FROM, OUT, TO], [TO, OUT, TO], [TO, IN_TO, IN_TO]]


def test_memory_is_linear_in_the_span_count():
    rows = [[{TO: 1}, {IN_TO: 1}] * 245] * 16
    tracemalloc.start()
    try:
        tags = decode_rows(UNREPEATED_LABELS, *rows).tags
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert tags[:, 1:-1].tolist() == [[TO, IN_TO] * 245] * 16
    assert peak_bytes < 5e6  # The emissions take 160 kB, and a copy for each span would take 39 MB.
