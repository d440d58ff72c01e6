"""The bodies of requests and replies. Their class names are the schema names in the OpenAPI document."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct
from pydantic import BaseModel, Field

from ..metadata import MAX_CHARACTERS
from ..prediction import Prediction

MAX_TEXTS = 1000

# `Field` only documents, and `Meta` validates. The model checks a text's length, with a clearer message.
Text = Annotated[str, Field(max_length=MAX_CHARACTERS, examples=["上个月排第几"])]
Now = Annotated[date | None, Field(description="The day that relative times count from. Default: today.")]


# Unknown fields are rejected, since a misspelt `now` would silently give other dates.
class Question(Struct, forbid_unknown_fields=True):
    text: Text
    now: Now = None


class Questions(Struct, forbid_unknown_fields=True):
    texts: Annotated[list[Text], Meta(max_length=MAX_TEXTS), Field(max_length=MAX_TEXTS)]
    now: Now = None


class Predictions(Struct):
    """One prediction for each text, in order."""

    predictions: list[Prediction]


class Health(BaseModel):
    status: Literal["ok"]


class Problem(BaseModel):
    """The cause of an error response."""

    detail: str
