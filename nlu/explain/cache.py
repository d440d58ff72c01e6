"""A cache of each model's representers, in the work directory."""

import hashlib
import logging
from importlib.metadata import version
from pathlib import Path
from random import Random

import msgspec
from safetensors import SafetensorError
from safetensors.torch import load, save

from ...schemas.example import Example
from ...schemas.methods import SEED_METHODS, USER_METHODS
from ...schemas.storage.atomic import write_atomically
from ...schemas.storage.fingerprint import compute_fingerprint
from ...schemas.storage.layout import STATE_DIRECTORY, TRAINED_CHECKSUMS_FILE, TRAINING_DATA_FILE
from ..model.joint import JointModel
from .provenance import read_training_examples
from .representers import HeadKey, Refit, Representers, fit_representers

log = logging.getLogger(__name__)

MAX_DERIVED_EXAMPLES = 2000  # Each costs a forward pass, and most are variants of an included seed.


class _CacheEntry(msgspec.Struct):
    key: str
    examples: list[Example]
    heads: list[HeadKey]
    tensors: bytes  # In the safetensors format.


def load_representers(model: JointModel, source: Path, run_directory: Path) -> Representers | None:
    """Load or fit the representers of `model`, whose directory is `source`.

    Warn and return None if `run_directory` does not hold the model's training examples.
    """
    path = run_directory / STATE_DIRECTORY / "explain" / f"{source.resolve().name}.refit"
    data_path = run_directory / TRAINING_DATA_FILE
    key = _compute_cache_key(model, source, data_path)
    if cached := _read_cache(path, key):
        return cached
    examples = _sample_examples(read_training_examples(source, model.metadata, data_path))
    if not examples:
        log.warning("The training examples of %s are not in %s. Check -w.", source, run_directory)
        return None
    log.info("Reading %d training examples. This is done once for each model.", len(examples))
    representers = fit_representers(model, examples)
    try:
        _write_cache(path, key, representers)
    except OSError as error:  # A model in a read-only directory can still be explained.
        log.warning("Could not cache the refit: %s", error)
    return representers


def _sample_examples(examples: list[Example]) -> list[Example]:
    """Keep all of the user's `examples`, and a fixed sample of the derived ones."""
    seeds = [example for example in examples if example.method in SEED_METHODS | USER_METHODS]
    derived = [example for example in examples if example.method not in SEED_METHODS | USER_METHODS]
    return seeds + Random(0).sample(derived, min(MAX_DERIVED_EXAMPLES, len(derived)))


def _compute_cache_key(model: JointModel, source: Path, data_path: Path) -> str:
    """Hash the weights in memory, since a concurrent run may have replaced the files in `source`."""
    weights = [hashlib.sha256(w.contiguous().numpy()).digest() for w in model.network.state_dict().values()]
    code = version("augnlu"), sorted(Path(__file__).parent.glob("*.py"))
    return compute_fingerprint(
        weights, model.metadata, model.network.architecture, source / TRAINED_CHECKSUMS_FILE, data_path, code
    )


def _read_cache(path: Path, key: str) -> Representers | None:
    try:
        entry = msgspec.msgpack.decode(path.read_bytes(), type=_CacheEntry)
        tensors = load(entry.tensors)
    except OSError, msgspec.DecodeError, SafetensorError:
        return None
    if entry.key != key:
        return None
    refits = {head: Refit(*(tensors[f"{head} {name}"] for name in Refit._fields)) for head in entry.heads}
    return Representers(entry.examples, refits)


def _write_cache(path: Path, key: str, representers: Representers) -> None:
    examples, refits = representers
    tensors = {f"{head} {name}": getattr(refits[head], name) for head in refits for name in Refit._fields}
    entry = _CacheEntry(key, examples, list(refits), save(tensors))
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(msgspec.msgpack.encode(entry))
