"""The entry point of label-noise detection."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ...runtime.labels import Labels
from ...schemas.errors import InputError
from ...schemas.example import Example
from .folds import assign_folds
from .label_issues import LabelIssue, find_label_issues
from .review import Suspect
from .rules import resolve_rule
from .slot_issues import find_slot_issues
from .words import EncoderStates, encode_examples

MAX_EXAMPLES = 200_000
MAX_SCORES = 50_000_000  # Examples times labels.
MAX_TAGGED_CHARACTERS = 2_000_000  # Encoder states take 1.5 kB per character.


def find_suspects(
    examples: Sequence[Example],
    encoder: str | None = None,
    rule: str = "noise-model",
    fold_count: int = 5,
    random_seed: int = 0,
    states: EncoderStates | None = None,
) -> list[Suspect]:
    """Return the `examples` that `rule` flags in `fold_count`-fold cross-validation, highest score first.

    With no `encoder`, only n-gram features are used, and nothing is downloaded. `states`, from
    `encode_examples`, skips the encoder pass when the same texts and slots are checked again.
    """
    labels = Labels.from_examples(examples)
    _validate_examples(examples, labels)
    flag_rule, folds = resolve_rule(rule), assign_folds(examples, fold_count, random_seed)
    states = states or encode_examples(examples, encoder)
    suspects: dict[int, Suspect] = {}
    corrected = list(examples)

    def merge_issues(issues: Iterable[LabelIssue]) -> None:
        for position, field, score, suggestion in issues:
            corrected[position] = example = replace(corrected[position], **{field: suggestion})
            previous = suspects.get(position, Suspect(position, 0.0, (), example))
            fields = (*previous.fields, field)
            suspects[position] = Suspect(position, max(score, previous.score), fields, example)

    merge_issues(find_label_issues(examples, states.examples, folds, flag_rule))
    if labels.slots:  # The domain and intent are tagger features, so they are corrected first.
        merge_issues(find_slot_issues(corrected.copy(), states.words, folds, flag_rule, random_seed))
    return sorted(suspects.values(), key=lambda suspect: (-suspect.score, suspect.position))


def _validate_examples(examples: Sequence[Example], labels: Labels) -> None:
    if not (labels.slots or any(labels.domains) or any(labels.intents)):
        raise InputError("nothing to check: no row has a domain, an intent or a slot. Label the rows.")
    character_count = sum(len(example.text) for example in examples) if labels.slots else 0
    for count, limit, unit in (
        (len(examples), MAX_EXAMPLES, "rows"),
        (len(examples) * (len(labels.domains) + len(labels.intents)), MAX_SCORES, "rows times labels"),
        (character_count, MAX_TAGGED_CHARACTERS, "characters with slots to check"),
    ):
        if count > limit:
            raise InputError(f"the file has {count:,} {unit}, and the limit is {limit:,}. Check it in parts.")
