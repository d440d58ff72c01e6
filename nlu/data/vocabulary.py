"""Building a tokenizer, and pruning its vocabulary for a student."""

from collections.abc import Iterable
from typing import Any

from ...runtime.tokens import Characters, Tokenizer, WordPieces
from ...schemas.text import normalize_text

MIN_HANZI_COUNT = 2000  # In the vocabulary of a Chinese encoder.


def convert_tokenizer(pretrained: Any) -> Tokenizer:
    """Convert a Hugging Face tokenizer: to characters if it is Chinese, and otherwise to word pieces."""
    ids = {token: token_id for token, token_id in sorted(pretrained.get_vocab().items()) if len(token) == 1}
    if sum("一" <= token <= "鿿" for token in ids) < MIN_HANZI_COUNT:
        return WordPieces(pretrained.backend_tokenizer.to_str(), pretrained.unk_token_id)
    if "," in ids:  # The encoder has no token for a space, which acts as a comma in a question.
        ids[" "] = ids[","]
    return Characters(ids, pretrained.unk_token_id, pretrained.cls_token_id, pretrained.sep_token_id)


def build_character_tokenizer(texts: Iterable[str]) -> Characters:
    characters = sorted({character for text in texts for character in normalize_text(text)})
    return Characters({token: index for index, token in enumerate(characters, 3)}, 0, 1, 2)


def prune_vocabulary(tokenizer: Tokenizer, size: int, texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """Keep the characters of GB 2312 and `texts`, or all `size` word pieces. Also return their old ids."""
    if isinstance(tokenizer, WordPieces):
        return tokenizer, list(range(size))
    used = build_character_tokenizer(texts).token_ids
    kept = (token for token in tokenizer.token_ids if token in used or token.encode("gb2312", "ignore"))
    pruned = build_character_tokenizer(token for token in kept if token == normalize_text(token))
    special_ids = [tokenizer.unknown_id, tokenizer.cls_id, tokenizer.sep_id]
    return pruned, special_ids + [tokenizer.token_ids[token] for token in pruned.token_ids]
