"""TinyBERT's loss: each student layer matches the hidden states and attention scores of a teacher layer."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor, nn

from ..schemas.errors import InputError
from ..schemas.example import Example
from .data.batches import Collator
from .losses import compute_squared_error
from .model.joint import JointModel
from .model.network import Network

# Each is (batch, positions, hidden), by the student's layer index and "states", "query" or "key".
type Activations = dict[tuple[int, str], Tensor]


class LayerMatchingLoss(nn.Module):
    """Runs the teacher on every batch, since its activations are too large to cache."""

    def __init__(self, student: Network, teacher: JointModel) -> None:
        super().__init__()
        encoder, depth = teacher.network.transformer, student.transformer.depth
        if encoder.shares_layers:
            raise InputError("layer matching cannot use an ALBERT's shared layers. Give --encoder a BERT.")
        self._teacher, self._collate = teacher, Collator(teacher.metadata)
        self._head_count = student.transformer.model.config.num_attention_heads
        self._student_layers = [student.transformer.get_layer(index) for index in range(depth)]
        self._teacher_layers = [encoder.get_layer((i + 1) * encoder.depth // depth - 1) for i in range(depth)]
        self.projection = nn.Linear(student.hidden_size, encoder.model.config.hidden_size)
        nn.init.eye_(self.projection.weight)

    @contextmanager
    def capture_activations(self, of_teacher: bool = False) -> Iterator[Activations]:
        activations: Activations = {}
        with ExitStack() as hooks:
            for index, layer in enumerate(self._teacher_layers if of_teacher else self._student_layers):
                for name in ("states", "query", "key"):
                    module = layer if name == "states" else layer.get_submodule(f"attention.self.{name}")
                    hook = module.register_forward_hook(
                        lambda _, __, output, key=(index, name): activations.update({key: output})
                    )
                    hooks.enter_context(hook)
            yield activations

    def forward(self, examples: Sequence[Example], student: Activations, mask: Tensor) -> Tensor:
        """Return the mean loss over layers, summed over the tokens in `mask` (batch, positions)."""
        with torch.no_grad(), self.capture_activations(of_teacher=True) as teacher:
            self._teacher.network(*self._collate(examples, mask.device).inputs)
        loss = torch.zeros((), device=mask.device)
        for index in range(len(self._student_layers)):
            projected = self.projection(student[index, "states"][mask])
            loss += compute_squared_error(projected, teacher[index, "states"][mask])
            loss += compute_squared_error(
                *(self._score_attention(a, index, mask) for a in (student, teacher))
            )
        return loss / len(self._student_layers)

    def _score_attention(self, activations: Activations, index: int, mask: Tensor) -> Tensor:
        """Return QK' / sqrt(d) of layer `index`, which transformers hides: (tokens, heads * positions)."""
        query, key = (activations[index, n].unflatten(2, (self._head_count, -1)) for n in ("query", "key"))
        scores = torch.einsum("bqhd,bkhd->bqhk", query, key) / query.shape[-1] ** 0.5
        return (scores * mask[:, None, None]).flatten(2)[mask]
