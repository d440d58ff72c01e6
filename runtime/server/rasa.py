"""The request and reply of Rasa's `POST /model/parse`."""

from typing import Any

from msgspec import Struct

from ..prediction import PredictedSlot, Prediction
from ..tokens import Tokens
from .messages import Now, Text

FALLBACK_INTENT = "nlu_fallback"  # Rasa's name for a message that it does not understand.


class RasaRequest(Struct):
    """Other fields that Rasa's clients send, such as `message_id`, are ignored."""

    text: Text
    now: Now = None


class RasaIntent(Struct):
    name: str | None
    confidence: float


class RasaEntity(Struct, omit_defaults=True):
    entity: str
    start: int
    end: int
    value: str
    confidence_entity: float  # What Rasa sends.
    confidence: float  # What its API reference says that it sends.
    extractor: str
    canonical: Any
    granularity: str | None = None


class RasaReply(Struct):
    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[RasaEntity]
    text_tokens: list[tuple[int, int]]
    domain: str | None


def to_rasa(prediction: Prediction, tokens: Tokens) -> RasaReply:
    """Convert `prediction`. `tokens` gives the offsets for `text_tokens`."""
    ranking = [RasaIntent(prediction.intent, prediction.confidence)]
    if prediction.refused:
        ranking.insert(0, RasaIntent(FALLBACK_INTENT, 1.0))
    return RasaReply(
        text=prediction.text,
        intent=ranking[0],
        intent_ranking=ranking,
        entities=[_to_rasa_entity(slot) for slot in prediction.slots],
        text_tokens=list(zip(tokens.starts, tokens.ends, strict=True)),
        domain=prediction.domain,
    )


def _to_rasa_entity(slot: PredictedSlot) -> RasaEntity:
    return RasaEntity(
        entity=slot.name,
        start=slot.start,
        end=slot.end,
        # An alias is resolved as a Rasa synonym is. Numbers and dates are not, as clients expect a string.
        value=slot.canonical if isinstance(slot.canonical, str) else slot.value,
        confidence_entity=slot.confidence,
        confidence=slot.confidence,
        extractor="augnlu",
        canonical=slot.canonical,
        granularity=slot.granularity,
    )
