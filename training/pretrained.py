"""Loading a pretrained encoder from `name`, a hub name or a directory."""

from pathlib import Path
from typing import Any

from ..schemas.errors import InputError
from .hub import configure_hub_client

MIN_VOCABULARY_SIZE = 100  # If the vocabulary file is missing, transformers silently creates 5 tokens.
# Their layers take BERT's arguments. Others, such as RoFormer, have `encoder.layer` too, but do not.
SUPPORTED_MODEL_TYPES = (
    "bert",
    "albert",
    "roberta",
    "xlm-roberta",
    "camembert",
    "data2vec-text",
    "electra",
    "ernie",
)


def load_config(name: str) -> Any:
    """Return the configuration of `name`, or raise InputError if its `model_type` is not supported."""
    from transformers import AutoConfig

    config = _load_pretrained(AutoConfig, name)
    if config.model_type not in SUPPORTED_MODEL_TYPES:
        raise InputError(
            f"the encoder's model_type {config.model_type!r} is not supported. "
            f"Give --encoder one of these types: {', '.join(SUPPORTED_MODEL_TYPES)}.",
            name,
        )
    return config


def load_tokenizer(name: str) -> Any:
    """Return the tokenizer of `name`. Also validates the encoder's type, without downloading weights."""
    from transformers import AutoTokenizer, BertTokenizer

    config = load_config(name)
    tokenizer = _load_pretrained(AutoTokenizer, name)
    if len(tokenizer) < MIN_VOCABULARY_SIZE and config.model_type == "albert":
        tokenizer = _load_pretrained(BertTokenizer, name)  # Chinese ALBERTs come with BERT's vocab.txt.
    if len(tokenizer) < MIN_VOCABULARY_SIZE:
        raise InputError("the encoder has no vocabulary. Add its tokenizer.json or vocab.txt.", name)
    return tokenizer


def load_encoder(name: str, masked_lm: bool = False) -> Any:
    """Return the encoder `name` in float32 and evaluation mode, with its masked-LM head if `masked_lm`."""
    import torch
    from transformers import AutoModel, AutoModelForMaskedLM

    model_class = AutoModelForMaskedLM if masked_lm else AutoModel
    return _load_pretrained(model_class, name, config=load_config(name), dtype=torch.float32)


def _load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    from safetensors import SafetensorError

    configure_hub_client()
    path = Path(name)
    if not path.is_dir() and (path.is_absolute() or name.startswith(".") or name.count("/") > 1):
        raise InputError("there is no such encoder directory. Check the path.", name)
    try:
        # If `trust_remote_code` is unset, transformers prompts for permission to run the encoder's code.
        return auto_class.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"could not load this encoder: {str(error).splitlines()[0]}\n"
            "Use a mirror (set HF_ENDPOINT to its address), or a directory that holds the encoder "
            "(--encoder DIR), or no encoder (--quick).",
            name,
        ) from None
