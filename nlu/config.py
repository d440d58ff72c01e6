"""The structs that make up a recipe. The command line imports them, so they need no torch or numpy."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

PoolerName = Literal["attention", "multi-attention", "first"]


class ModelConfig(Struct, frozen=True, kw_only=True):
    """The architecture choices of a recipe."""

    layers: int = 0  # The teacher's transformer layers that a student keeps. 0: only its embeddings.
    dropped_layer_fraction: float = 0.0  # Of a teacher's pretrained layers, from the top.
    frozen_layer_fraction: float = 0.0  # Of the transformer layers, from the bottom.
    exits: bool = False  # Add an early exit after every transformer layer.
    patience: int = 1  # PABEE: how many consecutive exits must repeat a prediction.
    exit_probability: float = 0.0  # The minimum probability of a prediction that exits early.
    embedding_size: int = 128
    lstm_layers: int = 0
    lstm_size: int = 128
    dropout: float = 0.1
    layer_dropout: float = 0.0  # Inside the transformer.
    pooler: PoolerName = "attention"


class LossWeights(Struct, frozen=True, kw_only=True):
    """The weight of each loss term, and the terms' hyperparameters."""

    # The three task weights apply to hard and soft labels alike.
    domain: float = 1.0
    intent: float = 1.0
    slots: float = 1.0
    balance_classes: bool = False
    on_topic: float = 0.3
    contrastive: float = 0.0  # Supervised: the positives have the same domain and intent.
    simcse: float = 0.0  # The positive is a second perturbed view of the example.
    # Distillation.
    soft_labels: float = 1.0
    temperature: float = 2.0
    emissions: float = 0.0
    states: float = 0.0  # The teacher's final hidden states, through a linear projection.
    layers: float = 0.0  # TinyBERT: the hidden states and attention scores of each layer.


class PerturbationConfig(Struct, frozen=True, kw_only=True):
    """Random changes to an example, drawn again for every batch."""

    unknown_token_probability: float = 0.0  # Of replacing a token with the unknown token.
    synthetic_value_probability: float = 0.7  # Scaled by each slot's estimated fraction of unseen values.


class PruningConfig(Struct, frozen=True):
    """The fractions of each layer's attention heads and feed-forward units to keep."""

    heads: float
    units: float


class TrainingConfig(Struct, frozen=True, kw_only=True):
    """The architecture, loss and optimizer settings of one model."""

    model: ModelConfig
    pruning: PruningConfig | None = None
    loss_weights: LossWeights = LossWeights()
    token_budget: int  # Total training tokens, so that training time hardly depends on corpus size.
    estimated_seconds: float  # For `token_budget`, on two cores with bfloat16.
    max_epochs: int = 20
    averaged_fraction: float = 0.0  # The final fraction of steps over which weights are averaged.
    batch_size: int
    learning_rate: float = 2e-3
    encoder_learning_rate: float
    perturbation: PerturbationConfig = PerturbationConfig()


class Recipe(Struct, frozen=True, kw_only=True):
    teacher: TrainingConfig | None
    student: TrainingConfig
    augmented_example_count: int = 0  # Extra hard-labelled examples for the student only.
    transfer_tokens: int = 0  # The size of the transfer set, which the teacher labels.

    def with_pooler(self, pooler: PoolerName) -> Recipe:
        def set_pooler(config: TrainingConfig) -> TrainingConfig:
            return replace(config, model=replace(config.model, pooler=pooler))

        teacher = self.teacher and set_pooler(self.teacher)
        return replace(self, teacher=teacher, student=set_pooler(self.student))


class RunConfig(Struct, frozen=True):
    random_seed: int = 0
    step_scale: float = 1.0  # Multiplies the step count and the size of the transfer set.
