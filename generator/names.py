"""Names of decoders and presets. The CLI imports them at start-up, so this module stays light."""

from typing import Literal

DecoderName = Literal["contrastive", "beam", "greedy", "nucleus"]
PresetName = Literal["default", "quick", "paper"]
