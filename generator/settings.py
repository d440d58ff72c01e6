"""The generator's settings, and the named presets."""

from math import ceil

from msgspec import Struct, field
from msgspec.structs import replace

from .names import DecoderName, PresetName


class GeneratorConfig(Struct, frozen=True, kw_only=True):
    """The architecture, stored with the weights."""

    embedding_size: int = field(default=64, name="embedding")
    hidden_size: int = field(default=128, name="hidden")
    max_slots: int = 11
    max_tokens: int = 48
    # Slot placeholders, labels as conditions, and constrained decoding. False is the paper's model.
    guided: bool = True

    @property
    def max_keywords(self) -> int:
        """A guided model also takes one plain word."""
        return self.max_slots + self.guided


class GeneratorTrainingConfig(Struct, frozen=True, kw_only=True):
    epochs: int = 60  # Over the distinct templates, capped by `max_steps`.
    max_steps: int = 2000
    max_samples: int = 4000  # Templates. A small LSTM generates better text when it fits fewer of them well.
    batch_size: int = 64
    learning_rate: float = 1.5e-2
    coverage_weight: float = 0.1
    simctg_margin: float = 0.5  # 0 disables the loss.
    random_seed: int = 0


class DecodingConfig(Struct, frozen=True, kw_only=True):
    method: DecoderName = "contrastive"
    k: int = 3  # Candidates of contrastive search, or beams.
    alpha: float = 0.6
    top_p: float = 0.95
    prefix_length: int = 2  # Length of the sampled prefix. With 0, equal keywords give equal templates.
    random_seed: int = 0


class GeneratorSettings(Struct, frozen=True, kw_only=True):
    architecture: GeneratorConfig = GeneratorConfig()
    training: GeneratorTrainingConfig = GeneratorTrainingConfig()
    decoding: DecodingConfig = DecodingConfig()
    attempts_per_row: int = 6  # At most this many outputs are decoded for each requested row.

    def with_run_config(self, random_seed: int, step_scale: float = 1.0) -> GeneratorSettings:
        """Return a copy with `random_seed`, and `max_steps` multiplied by `step_scale`."""
        max_steps = ceil(self.training.max_steps * step_scale)
        training = replace(self.training, random_seed=random_seed, max_steps=max_steps)
        return replace(self, training=training, decoding=replace(self.decoding, random_seed=random_seed))


PRESETS: dict[PresetName, GeneratorSettings] = {
    "default": GeneratorSettings(),
    "quick": GeneratorSettings(
        training=GeneratorTrainingConfig(max_steps=450, max_samples=1200), attempts_per_row=3
    ),
    "paper": GeneratorSettings(
        architecture=GeneratorConfig(
            embedding_size=100, hidden_size=512, max_slots=5, max_tokens=128, guided=False
        ),
        # The paper's learning rate, 1e-7, does not train. The MTA-LSTM code has 1e-3.
        training=GeneratorTrainingConfig(
            epochs=45,
            max_steps=25_000,
            max_samples=17_500,
            batch_size=32,
            learning_rate=1e-3,
            coverage_weight=0,
            simctg_margin=0,
        ),
    ),
}
