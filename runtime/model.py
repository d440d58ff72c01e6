"""Batched inference. The torch and ONNX backends differ only in the stages that they supply."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import batched, groupby, islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..schemas.lexicon import override_canonicals
from ..schemas.schema import Pool
from .arguments import ReferenceDates, pair_texts_with_dates
from .decode import Decoder
from .early_exit import Stage, run_stages
from .inputs import Featurizer
from .labels import OUTSIDE
from .metadata import ModelMetadata
from .prediction import PredictedSlot, Prediction
from .resolution.resolver import SlotResolver
from .tokens import Tokens

BATCH_SIZE = 64
MAX_ATTENTION_CELLS = 2**18  # Batch size times length squared, which determines a batch's memory.
CHUNK_SIZE = 4096  # Texts that are grouped by length at a time.
MIN_PARALLEL_TEXT_COUNT = 128


class Model:
    def __init__(self, metadata: ModelMetadata, stages: Sequence[Stage], worker_count: int = 1) -> None:
        """`stages` run the network that `metadata` describes, on up to `worker_count` batches at once."""
        self.card = metadata
        self.stages = stages
        self._worker_count = worker_count
        self.featurizer = Featurizer(metadata)
        self._decoder = Decoder(metadata.labels, np.array(metadata.transitions, dtype=np.float32))
        self._resolver = SlotResolver(self.featurizer.lexicon, metadata.pools)

    def with_values(self, tables: Sequence[Path]) -> Model:
        """Return a copy with the values in `tables` added. A later canonical value overrides an earlier."""
        from ..schemas.loading import read_tables

        labels, pools = self.card.labels, dict(self.card.pools)
        domains = list(filter(None, labels.domains))
        for table in tables:
            for slot, values in read_tables([table], labels.slots, domains).items():
                pool = pools.get(slot, Pool())
                pools[slot] = replace(pool, values=(*override_canonicals(pool.values, values), *values))
        return Model(replace(self.card, pools=pools), self.stages, self._worker_count)

    def predict(self, texts: Iterable[str], now: ReferenceDates = None) -> list[Prediction]:
        """Return one prediction for each of `texts`, any iterable of strings.

        Relative times are resolved against `now`: a date, a datetime, an ISO string, or an iterable with one
        of those for each text. The default is today. An invalid item raises `InputError` with its row.
        """
        return list(self.stream(texts, now))

    def stream(self, texts: Iterable[str], now: ReferenceDates = None) -> Iterator[Prediction]:
        """Yield the predictions of `predict(texts, now)` in constant memory."""
        pairs = pair_texts_with_dates(texts, now)
        while chunk := list(islice(pairs, CHUNK_SIZE)):
            yield from self._predict_chunk(*zip(*chunk, strict=True))

    def _predict_chunk(self, texts: Sequence[str], dates: Sequence[date]) -> list[Prediction]:
        tokens = [self.card.tokenizer.encode(text) for text in texts]
        predictions = {}

        def predict_batch(indexes: tuple[int, ...]) -> None:
            inputs = self.featurizer([texts[i] for i in indexes], [tokens[i] for i in indexes])
            decoded = run_stages(
                self.stages, inputs, self._decoder, self.card.patience, self.card.exit_probability
            )
            for index, *fields in zip(indexes, *(array.tolist() for array in decoded), strict=True):
                predictions[index] = self._build_prediction(
                    texts[index], tokens[index], dates[index], *fields
                )

        batches = _batch_equal_lengths([len(sequence.ids) for sequence in tokens])
        if self._worker_count > 1 and len(texts) >= MIN_PARALLEL_TEXT_COUNT:
            with ThreadPoolExecutor(self._worker_count) as executor:
                list(executor.map(predict_batch, batches))
        else:
            list(map(predict_batch, batches))
        return [predictions[index] for index in range(len(texts))]

    def _build_prediction(
        self,
        text: str,
        tokens: Tokens,
        now: date,
        domain_id: int,
        intent_id: int,
        tags: list[int],
        label_score: float,
        tag_scores: list[float],
        on_topic_logit: float,
    ) -> Prediction:
        labels, calibration = self.card.labels, self.card.calibration
        domain, intent = labels.domains[domain_id], labels.intents[intent_id]
        spans, confidences = [], []
        for slot_id, first, stop in _extract_spans(tags):
            start = tokens.starts[first - 1]
            unstripped = text[start : tokens.ends[stop - 2]]
            if value := unstripped.strip():
                start += unstripped.index(value)
                spans.append((labels.slots[slot_id], start, start + len(value)))
                confidences.append(calibration.compute_confidence(min(tag_scores[first - 1 : stop + 1])))
        resolutions = self._resolver.resolve_slots(text, spans, domain, intent, now)
        slots = tuple(
            PredictedSlot(name, text[start:end], start, end, confidence, *resolution)
            for (name, start, end), confidence, resolution in zip(
                spans, confidences, resolutions, strict=True
            )
        )
        is_off_topic = calibration.refuse_below is not None and on_topic_logit < calibration.refuse_below
        confidence = calibration.compute_confidence(label_score + min(tag_scores))
        return Prediction(
            text=text,
            domain=domain,
            intent=intent,
            slots=slots,
            confidence=calibration.cap_confidence(confidence, on_topic_logit),
            refused=is_off_topic or not text.strip(),
        )


def _batch_equal_lengths(lengths: list[int]) -> Iterator[tuple[int, ...]]:
    """Yield batches of indexes into `lengths`, each of one length, since stages accept no padding."""
    for length, group in groupby(sorted(range(len(lengths)), key=lengths.__getitem__), lengths.__getitem__):
        yield from batched(group, min(BATCH_SIZE, 1 + MAX_ATTENTION_CELLS // length**2), strict=False)


def _extract_spans(tags: list[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the slot id, first position and exclusive end of each span in the valid BIO path `tags`."""
    first = 0
    for position, tag in enumerate(tags):
        if first and tag != tags[first] + 1:
            yield tags[first] // 2, first, position
            first = 0
        if tag != OUTSIDE and not first:
            first = position
