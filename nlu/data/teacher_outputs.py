"""The teacher's outputs on the transfer set, computed once and reused in every epoch."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...schemas.example import Example
from ...training.batches import batch_by_length
from ...training.devices import use_mixed_precision
from ...training.progress import track_progress
from ..model.joint import JointModel
from .batches import Collator

BATCH_SIZE = 64


class TeacherOutput(NamedTuple):
    """The shapes are for one example. Collation adds a batch dimension."""

    domain: Tensor  # (domains,) log-probabilities
    intent: Tensor  # (intents,) log-probabilities
    marginals: Tensor  # (positions, tags): the CRF's posterior, which the emissions alone do not give.
    emissions: Tensor  # (positions, tags)
    states: Tensor  # (positions, hidden)


class DistillationDataset(NamedTuple):
    examples: Sequence[Example]
    teacher_outputs: Sequence[TeacherOutput | None]  # For each example. None outside the transfer set.

    @classmethod
    def from_examples(cls, examples: Sequence[Example]) -> DistillationDataset:
        return cls(examples, [None] * len(examples))


@torch.no_grad()
def compute_teacher_outputs(teacher: JointModel, examples: Sequence[Example]) -> list[TeacherOutput]:
    """Return the output of `teacher` for each of `examples`, in float16 on the CPU."""
    network, collate, outputs = teacher.network.eval(), Collator(teacher.metadata), {}
    # Longest first, so that each batch fits in the memory that the previous one freed.
    batches = batch_by_length([-len(example.text) for example in examples], BATCH_SIZE)
    with use_mixed_precision(teacher.device):
        for indices in track_progress(batches, "Teacher's labels"):
            batch = collate([examples[index] for index in indices], teacher.device)
            output = network(*batch.inputs)[-1]
            marginals = network.crf.compute_marginals(output.emissions)
            fields = output.domain, output.intent, marginals, output.emissions, output.states
            rows = zip(indices, batch.lengths.tolist(), *(f.half().cpu() for f in fields), strict=True)
            for index, length, domain, intent, *sequences in rows:
                outputs[index] = TeacherOutput(domain, intent, *(sequence[:length] for sequence in sequences))
    return [outputs[index] for index in range(len(examples))]


def collate_teacher_outputs(outputs: Sequence[TeacherOutput], device: torch.device) -> TeacherOutput:
    """Stack `outputs` on `device`, zero-padded to the longest sequence."""
    padded = (pad_sequence(list(field), batch_first=True) for field in zip(*outputs, strict=True))
    return TeacherOutput(*(field.to(device).float() for field in padded))
