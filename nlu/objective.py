"""The training loss of a batch: a weighted sum of the terms in `losses`."""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..schemas.example import Example
from . import losses
from .config import LossWeights, PerturbationConfig
from .data.batches import NO_LABEL, Batch, Collator, spawn_rng
from .data.teacher_outputs import DistillationDataset, TeacherOutput, collate_teacher_outputs
from .data.value_synthesis import ValueSynthesizer
from .layer_matching import LayerMatchingLoss
from .model.heads import StageOutput
from .model.joint import JointModel

UNIFORM_INTENT_WEIGHT = 0.5


class Objective(nn.Module):
    def __init__(
        self,
        model: JointModel,
        dataset: DistillationDataset,
        weights: LossWeights,
        perturbation: PerturbationConfig,
        teacher: JointModel | None = None,
    ) -> None:
        super().__init__()
        self.network, self._dataset, self._weights = model.network, dataset, weights
        self._collate = Collator(model.metadata, perturbation.unknown_token_probability)
        self._synthesizer = ValueSynthesizer(model.metadata.pools, perturbation.synthetic_value_probability)
        self.projection = nn.Linear(self.network.hidden_size, teacher.network.hidden_size if teacher else 1)
        if self.projection.in_features == self.projection.out_features:  # Its layers may be the teacher's.
            nn.init.eye_(self.projection.weight)
        self.matching = LayerMatchingLoss(self.network, teacher) if teacher and weights.layers else None
        labels = model.metadata.labels
        domains, intents = self._collate.encode_classes(dataset.examples if weights.balance_classes else ())
        self.domain_balance = nn.Buffer(losses.compute_class_weights(domains, len(labels.domains)))
        self.intent_balance = nn.Buffer(losses.compute_class_weights(intents, len(labels.intents)))

    def forward(self, indices: list[int]) -> Tensor:
        """Return the mean loss of the dataset's examples at `indices`."""
        rng, device = spawn_rng(), self.projection.weight.device
        # Transfer examples have no slots, so their text stays aligned with the teacher's outputs.
        examples = [self._synthesizer.perturb_values(self._dataset.examples[i], rng) for i in indices]
        batch = self._collate(examples, device, perturb=True)
        with self.matching.capture_activations() if self.matching else nullcontext() as activations:
            outputs = self.network(*batch.inputs)
        by_row = {row: t for row, index in enumerate(indices) if (t := self._dataset.teacher_outputs[index])}
        targets = collate_teacher_outputs(list(by_row.values()), device) if by_row else None
        loss = torch.zeros((), device=device)
        for depth, output in enumerate(outputs, 1):
            exit_weight = depth / sum(range(len(outputs) + 1))  # Deeper exits weigh more, as in PABEE.
            loss += exit_weight * self._compute_hard_loss(output, batch)
            if targets:
                loss += exit_weight * self._compute_soft_loss(output, batch, list(by_row), targets)
        if self.matching:
            loss += self._weights.layers * self.matching(examples, activations, batch.mask)
        return (loss + self._compute_contrastive_loss(examples, outputs[-1], batch)) / len(examples)

    def _compute_hard_loss(self, output: StageOutput, batch: Batch) -> Tensor:
        rows = batch.labelled
        task_loss = self._sum_tasks(
            losses.compute_classification_loss(output.domain, batch.domain, self.domain_balance),
            losses.compute_classification_loss(output.intent, batch.intent, self.intent_balance),
            losses.compute_tagging_loss(self.network.crf, output.emissions[rows], batch.tags[rows]),
        )
        has_topic_label = batch.on_topic | batch.off_topic
        on_topic_loss = functional.binary_cross_entropy_with_logits(
            output.on_topic, batch.on_topic.float(), weight=has_topic_label.float(), reduction="sum"
        )
        # Outlier exposure: cross-entropy to the uniform distribution, so that near misses favour no intent.
        uniform_loss = -(output.intent.mean(1) * batch.near_miss).sum()
        return task_loss + self._weights.on_topic * on_topic_loss + UNIFORM_INTENT_WEIGHT * uniform_loss

    def _compute_soft_loss(
        self, output: StageOutput, batch: Batch, rows: list[int], targets: TeacherOutput
    ) -> Tensor:
        """`targets` are the teacher's outputs for the batch's `rows`."""
        weights, width = self._weights, targets.marginals.shape[1]
        emissions, mask = output.emissions[rows, :width], batch.mask[rows, :width]
        loss = weights.soft_labels * self._sum_tasks(
            losses.compute_distillation_loss(output.domain[rows], targets.domain, weights.temperature),
            losses.compute_distillation_loss(output.intent[rows], targets.intent, weights.temperature),
            -(targets.marginals * emissions).sum(),
        )
        if weights.emissions:
            error = losses.compute_centred_squared_error(emissions[mask], targets.emissions[mask])
            loss += weights.emissions * error
        if weights.states:
            projected = self.projection(output.states[rows, :width][mask])
            loss += weights.states * losses.compute_squared_error(projected, targets.states[mask])
        return loss

    def _sum_tasks(self, domain: Tensor, intent: Tensor, slots: Tensor) -> Tensor:
        return self._weights.domain * domain + self._weights.intent * intent + self._weights.slots * slots

    def _compute_contrastive_loss(
        self, examples: Sequence[Example], output: StageOutput, batch: Batch
    ) -> Tensor | float:
        weights = self._weights
        loss: Tensor | float = 0.0
        if weights.contrastive:
            joint_classes = batch.domain.clamp(min=0) * output.intent.shape[1] + batch.intent.clamp(min=0)
            classes = joint_classes.masked_fill(~batch.labelled, NO_LABEL)
            loss += weights.contrastive * losses.compute_contrastive_loss(_sum_states(output, batch), classes)
        if weights.simcse:
            second_output = self.network(*self._collate(examples, batch.ids.device, perturb=True).inputs)[-1]
            views = torch.cat([_sum_states(output, batch), _sum_states(second_output, batch)])
            example_ids = torch.arange(len(examples), device=views.device).repeat(2)
            loss += weights.simcse * losses.compute_contrastive_loss(views, example_ids) / 2
        return loss


def _sum_states(output: StageOutput, batch: Batch) -> Tensor:
    """Sum the hidden states over unpadded positions: (batch, hidden)."""
    return (output.states * batch.mask[..., None]).sum(1)
