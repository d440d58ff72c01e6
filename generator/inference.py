"""A trained generator: loading, saving, and decoding labelled questions. Shapes are as in `model.py`."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

import torch
from msgspec import Struct, field
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from ..schemas.errors import InputError
from ..schemas.methods import GENERATE_METHOD
from ..schemas.schema import Schema
from ..schemas.storage.atomic import write_atomically
from ..schemas.storage.versioned import MANIFEST_FILE, read_versioned, write_versioned
from ..training.batches import batch_by_length
from ..training.devices import select_device
from .decoding.beam import decode_beam
from .decoding.path import decode_contrastive, decode_greedy, decode_nucleus
from .decoding.stepper import DecoderState, Stepper
from .filters import Candidate
from .fluency import FluencyChecker
from .model import KeywordLSTM
from .samples import Sample, TokenSegment
from .settings import DecodingConfig, GeneratorConfig
from .vocabulary import END, PAD, SPECIAL_TOKENS, Vocabulary, format_conditions, is_word

WEIGHTS_FILE = "model.safetensors"
BATCH_SIZE = 512
EXTRA_STEPS = 6  # An output may be this many tokens longer than the longest training target.


class Manifest(Struct, frozen=True, kw_only=True):
    config: GeneratorConfig = field(name="design")
    tokens: list[str]
    schema: Schema
    samples: list[Sample]
    variants: list[Sample]  # Edited samples that were trained on too.
    corpus_digest: str | None = field(name="source")  # None: the user chose the corpus or the preset.


class GenerationRequest(NamedTuple):
    """The generator's input. Keywords with the same token keep their order; the model orders the others."""

    keywords: Sequence[TokenSegment]
    domain: str | None
    intent: str | None
    seed: int | str | None = None


def batch_requests(requests: Sequence[GenerationRequest], size: int = BATCH_SIZE) -> list[list[int]]:
    """Return batches of `size` indices into `requests`, sorted by keyword count to minimize padding."""
    return batch_by_length([len(request.keywords) for request in requests], size)


def read_manifest(directory: Path) -> Manifest:
    return read_versioned(directory / MANIFEST_FILE, Manifest)


class QuestionGenerator:
    """The model that `manifest` describes, with random weights until it is trained or loaded."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.vocabulary = Vocabulary(manifest.tokens)
        samples = manifest.samples + manifest.variants
        lengths = [len(sample.segments) + 1 for sample in samples]
        self.max_steps = max(lengths) + EXTRA_STEPS
        self.model = KeywordLSTM(manifest.config, len(manifest.tokens), sum(lengths) / len(lengths))
        self.fluency = FluencyChecker(samples)
        self._is_literal = not manifest.config.guided
        self._seed_ids = {sample.to_tokens(): sample.seed for sample in samples}

    @classmethod
    def load(cls, directory: Path) -> Self:
        generator, path = cls(read_manifest(directory)), directory / WEIGHTS_FILE
        try:
            generator.model.load_state_dict(load_file(path))
        except SafetensorError, RuntimeError:
            raise InputError("the weights are damaged. Run `aug train-generator`.", path) from None
        generator.model.to(select_device()).eval()
        return generator

    def save(self, directory: Path) -> None:
        with write_atomically(directory) as temporary_path:
            temporary_path.mkdir()
            write_versioned(temporary_path / MANIFEST_FILE, self.manifest)
            (temporary_path / WEIGHTS_FILE).write_bytes(save(self.model.state_dict()))

    @property
    def device(self) -> torch.device:
        return self.model.output.weight.device

    def encode_requests(self, requests: Sequence[GenerationRequest]) -> tuple[Tensor, Tensor]:
        """Return keywords (B, K), sorted so that their order carries no signal, and conditions (B, 2)."""
        keywords = [sorted(map(self._get_token, request.keywords)) for request in requests]
        conditions = [format_conditions(request.domain, request.intent) for request in requests]
        return self.vocabulary.encode_batch(keywords), self.vocabulary.encode_batch(conditions)

    def encode_targets(self, samples: Sequence[Sample]) -> Tensor:
        """Return the token ids (B, T) of `samples`, each followed by END."""
        rows = [(*sample.to_tokens(self._is_literal), SPECIAL_TOKENS[END]) for sample in samples]
        return self.vocabulary.encode_batch(rows)

    @torch.inference_mode()
    def create_stepper(self) -> Stepper:
        is_unconstrained = [is_word(token) or token == SPECIAL_TOKENS[END] for token in self.manifest.tokens]
        return Stepper(self.model, torch.tensor(is_unconstrained, device=self.device))

    @torch.inference_mode()
    def decode_requests(
        self, requests: Sequence[GenerationRequest], decoding: DecodingConfig
    ) -> list[Sample]:
        """Return one unfiltered output for each of `requests`."""
        stepper = self.create_stepper()
        rng = torch.Generator(self.device).manual_seed(decoding.random_seed)
        token_ids: dict[int, list[int]] = {}
        for batch in batch_requests(requests):
            keywords, conditions = self.encode_requests([requests[index] for index in batch])
            state = stepper.create_state(keywords.to(self.device), conditions.to(self.device))
            output = _decode_batch(stepper, state, self.max_steps, decoding, rng)
            token_ids.update(zip(batch, output.tolist(), strict=True))
        return [self._build_sample(token_ids[index], request) for index, request in enumerate(requests)]

    def build_candidate(self, output: Sample, request: GenerationRequest) -> Candidate:
        return Candidate(
            output.to_example(GENERATE_METHOD),
            slot_values=[keyword.text for keyword in request.keywords if keyword.slot],
            words=[keyword.text for keyword in request.keywords if not keyword.slot],
            is_fluent=not self.fluency.count_violations(output),
        )

    @torch.inference_mode()
    def compute_log_likelihoods(
        self, outputs: Sequence[Sample], requests: Sequence[GenerationRequest]
    ) -> list[float]:
        """Score `outputs` given `requests` without the constraints, so that a forced output scores low."""
        tensors = (*self.encode_requests(requests), self.encode_targets(outputs))
        keywords, conditions, targets = (tensor.to(self.device) for tensor in tensors)
        logits = self.model.output(self.model(keywords, conditions, targets).hidden)  # (B, T, V)
        losses = torch.nn.functional.cross_entropy(logits.mT, targets, ignore_index=PAD, reduction="none")
        return (-losses.sum(1)).tolist()

    def _get_token(self, keyword: TokenSegment) -> str:
        return keyword.text if self._is_literal else keyword.token

    def _build_sample(self, token_ids: list[int], request: GenerationRequest) -> Sample:
        """Substitute each keyword for the first unused occurrence of its token."""
        pending = defaultdict(list)
        for keyword in request.keywords:
            pending[self._get_token(keyword)].append(keyword)
        tokens = tuple(self.manifest.tokens[token_id] for token_id in takewhile(END.__ne__, token_ids))
        segments = tuple(pending[t].pop(0) if pending.get(t) else TokenSegment(t) for t in tokens)
        return Sample(segments, request.domain, request.intent, self._seed_ids.get(tokens, request.seed))


def _decode_batch(
    stepper: Stepper, state: DecoderState, max_steps: int, decoding: DecodingConfig, rng: torch.Generator
) -> Tensor:
    if decoding.method == "nucleus":
        return decode_nucleus(stepper, state, max_steps, decoding.top_p, rng)
    state = state._replace(prefix=decode_nucleus(stepper, state, decoding.prefix_length, decoding.top_p, rng))
    if decoding.method == "contrastive":
        return decode_contrastive(stepper, state, max_steps, decoding.k, decoding.alpha)
    if decoding.method == "beam":
        return decode_beam(stepper, state, max_steps, decoding.k)
    return decode_greedy(stepper, state, max_steps)
