"""Constructors of untrained models."""

import copy
import math
from collections.abc import Sequence

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from ...runtime.inputs import count_features
from ...runtime.metadata import MAX_CHARACTERS, ModelMetadata
from ...schemas.errors import InputError
from ...schemas.schema import Pool
from ...training.pretrained import load_encoder, load_tokenizer
from ..config import ModelConfig
from ..data.dataset import TrainingData
from ..data.vocabulary import build_character_tokenizer, convert_tokenizer, prune_vocabulary
from .encoders import Transformer
from .joint import JointModel
from .network import Architecture, Network

MIN_POSITIONS = MAX_CHARACTERS + 2  # With [CLS] and [SEP].
OPEN_SLOT_FRACTION = 0.4  # A slot is open if this fraction of its seed occurrences are singleton values.
CLOSED_SLOT_WEIGHT = 4.0


def build_teacher(encoder: str, data: TrainingData, config: ModelConfig) -> JointModel:
    """Put new heads for the labels of `data` on `encoder`, a hub name or a directory."""
    tokenizer, transformer = convert_tokenizer(load_tokenizer(encoder)), Transformer(load_encoder(encoder))
    if transformer.max_positions < MIN_POSITIONS:
        raise InputError(
            f"the encoder has {transformer.max_positions} positions, but a text of {MAX_CHARACTERS} "
            f"characters needs {MIN_POSITIONS}. Give --encoder one with a larger max_position_embeddings.",
            encoder,
        )
    transformer.truncate_layers(transformer.depth - int(config.dropped_layer_fraction * transformer.depth))
    metadata = ModelMetadata(labels=data.collect_labels(), tokenizer=tokenizer, pools=data.build_pools())
    return _wrap_transformer(metadata, transformer, config)


def build_student(
    teacher: JointModel, data: TrainingData, texts: Sequence[str], config: ModelConfig
) -> JointModel:
    """Copy the embeddings and first `config.layers` layers of `teacher`. The vocabulary covers `texts`."""
    embeddings = teacher.network.transformer.model.get_input_embeddings().weight.detach().cpu()
    tokenizer, kept_ids = prune_vocabulary(teacher.metadata.tokenizer, len(embeddings), texts)
    embeddings = embeddings[kept_ids]
    metadata = ModelMetadata(labels=teacher.metadata.labels, tokenizer=tokenizer, pools=data.build_pools())
    metadata = replace(metadata, patience=config.patience, exit_probability=config.exit_probability)
    if not config.layers:
        return _wrap_embeddings(metadata, (embeddings - embeddings.mean(0)) / embeddings.std(), config)
    transformer = copy.deepcopy(teacher.network.transformer).cpu()
    transformer.truncate_layers(config.layers)
    transformer.model.config.vocab_size = len(kept_ids)
    transformer.model.set_input_embeddings(nn.Embedding.from_pretrained(embeddings))
    return _wrap_transformer(metadata, transformer, config)


def build_scratch_model(data: TrainingData, texts: Sequence[str], config: ModelConfig) -> JointModel:
    """Build a model with no pretrained weights, whose vocabulary is the characters of `texts`."""
    tokenizer = build_character_tokenizer(texts)
    metadata = ModelMetadata(labels=data.collect_labels(), tokenizer=tokenizer, pools=data.build_pools())
    vocabulary_size = len(tokenizer.token_ids) + 3  # With the unknown token, [CLS] and [SEP].
    return _wrap_embeddings(metadata, torch.zeros(vocabulary_size, 0), config)


def compute_unlisted_penalty(pool: Pool) -> float:
    """Return a positive penalty if the seeds repeat the values of `pool`, making an unlisted value unlikely.

    Value tables are no evidence of that: one derived from the seeds lists all values, even of an open slot.
    """
    counts = list({value.text: value.seen for value in pool.values}.values())
    singleton_fraction = (counts.count(1) + 0.5) / (sum(counts) + 1)
    return 0.0 if pool.grammar else CLOSED_SLOT_WEIGHT * math.log(OPEN_SLOT_FRACTION / singleton_fraction)


def _build_architecture(metadata: ModelMetadata, config: ModelConfig) -> Architecture:
    penalties = {slot: compute_unlisted_penalty(pool) for slot, pool in metadata.pools.items()}
    return Architecture(
        feature_size=count_features(metadata.labels),
        lstm_layers=config.lstm_layers,
        lstm_size=config.lstm_size,
        dropout=config.dropout,
        pooler=config.pooler,
        unlisted_penalties={slot: penalty for slot, penalty in penalties.items() if penalty > 0},
    )


def _wrap_embeddings(metadata: ModelMetadata, pretrained: Tensor, config: ModelConfig) -> JointModel:
    """`pretrained` is (vocabulary, pretrained_size)."""
    architecture = replace(
        _build_architecture(metadata, config),
        vocabulary_size=pretrained.shape[0],
        pretrained_size=pretrained.shape[1],
        embedding_size=config.embedding_size,
    )
    network = Network(architecture, metadata.labels)
    network.encoder.get_buffer("pretrained").copy_(pretrained)
    return JointModel(metadata, network)


def _wrap_transformer(metadata: ModelMetadata, encoder: Transformer, config: ModelConfig) -> JointModel:
    model = encoder.model.requires_grad_(True)
    frozen_count = 0 if encoder.shares_layers else int(config.frozen_layer_fraction * encoder.depth)
    for module in (model.embeddings, *map(encoder.get_layer, range(frozen_count))):
        module.requires_grad_(False)
    for name, module in model.named_modules():
        if isinstance(module, nn.Dropout):  # Dropout is slow on a CPU, so only sublayer outputs keep it.
            module.p = config.layer_dropout if name.endswith("output.dropout") else 0.0
    architecture = replace(
        _build_architecture(metadata, config),
        transformer={key: value for key, value in model.config.to_dict().items() if not key.startswith("_")},
        frozen_layers=frozen_count,
        exits=config.exits,
    )
    network = Network(architecture, metadata.labels, model)
    nn.init.zeros_(network.features.weight)  # So the pretrained layers initially see their usual input.
    return JointModel(metadata, network)
