"""The built-in recipes: each configures a teacher, a student and a transfer set."""

from msgspec.structs import replace

from .config import LossWeights, ModelConfig, PerturbationConfig, PruningConfig, Recipe, TrainingConfig

_TEACHER = TrainingConfig(
    model=ModelConfig(frozen_layer_fraction=1 / 3, layer_dropout=0.1),
    # Synthetic values are often not words, which misleads a pretrained encoder.
    perturbation=PerturbationConfig(synthetic_value_probability=0.05),
    loss_weights=LossWeights(contrastive=0.3),
    token_budget=280_000,
    estimated_seconds=300,
    batch_size=24,
    encoder_learning_rate=6e-5,
)
_BILSTM = TrainingConfig(
    model=ModelConfig(lstm_layers=1, dropout=0.2),
    token_budget=3_500_000,
    estimated_seconds=55,
    max_epochs=30,
    batch_size=64,
    learning_rate=5e-3,
    encoder_learning_rate=5e-3,
    perturbation=PerturbationConfig(unknown_token_probability=0.03),
)
_DISTILLED = Recipe(
    teacher=_TEACHER,
    student=TrainingConfig(
        model=ModelConfig(layers=4, lstm_layers=1),
        pruning=PruningConfig(heads=0.5, units=0.25),
        loss_weights=LossWeights(states=10),
        token_budget=1_600_000,
        estimated_seconds=450,
        averaged_fraction=0.2,
        batch_size=48,
        encoder_learning_rate=3.5e-4,
    ),
    augmented_example_count=30_000,
    transfer_tokens=600_000,
)
QUICK = Recipe(teacher=None, student=_BILSTM)
# `aug prune` distils the unpruned model into the pruned one. They start close, so the learning rates are low.
RECOVERY = replace(
    _DISTILLED,
    student=replace(
        _DISTILLED.student,
        pruning=None,
        averaged_fraction=0,
        perturbation=_TEACHER.perturbation,
        token_budget=150_000,
        estimated_seconds=60,
        learning_rate=2e-4,
        encoder_learning_rate=5e-5,
    ),
    augmented_example_count=0,
    transfer_tokens=100_000,
)
_BILSTM_LOSS = LossWeights(slots=2, balance_classes=True)

RECIPES = {
    "default": replace(
        _DISTILLED,
        # The top layers specialize in masked-LM prediction, and a few seeds cannot fine-tune them.
        teacher=replace(
            _TEACHER,
            model=replace(_TEACHER.model, dropped_layer_fraction=1 / 6),
            estimated_seconds=260,
            averaged_fraction=0.4,
            encoder_learning_rate=8e-5,
        ),
    ),
    "quick": QUICK,
    "bilstm": replace(
        _DISTILLED,
        teacher=replace(_TEACHER, model=replace(_TEACHER.model, lstm_layers=1), loss_weights=_BILSTM_LOSS),
        student=replace(
            _BILSTM,
            model=replace(_BILSTM.model, lstm_layers=2, lstm_size=64),
            loss_weights=replace(_BILSTM_LOSS, temperature=3.5, emissions=0.02, states=5),
            token_budget=10_000_000,
            estimated_seconds=470,
            learning_rate=1e-2,
            encoder_learning_rate=2e-3,
            perturbation=PerturbationConfig(synthetic_value_probability=0.3),
        ),
        transfer_tokens=1_200_000,
    ),
    "early-exit": replace(
        _DISTILLED,
        student=TrainingConfig(
            model=ModelConfig(layers=6, exits=True, patience=1, exit_probability=0.8),
            loss_weights=LossWeights(states=3),
            token_budget=500_000,
            estimated_seconds=400,
            batch_size=32,
            encoder_learning_rate=1.5e-4,
        ),
        transfer_tokens=300_000,
    ),
    "multi-attention": _DISTILLED.with_pooler("multi-attention"),
    "tinybert": replace(
        _DISTILLED,
        student=TrainingConfig(
            model=ModelConfig(layers=3),
            loss_weights=LossWeights(layers=0.5),
            token_budget=450_000,
            estimated_seconds=400,
            batch_size=32,
            encoder_learning_rate=2e-4,
        ),
        transfer_tokens=270_000,
    ),
}
