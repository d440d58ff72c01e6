"""General Chinese words: the dictionary that jieba ships, and the bundled thesaurus."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

COMMON = 1000  # A frequency that about 7,000 words reach.
HANZI = re.compile("[一-鿿]")
NAME_TAGS = ("nr", "ns", "nt", "nz")  # People, places, organisations and other proper nouns.


class Word(NamedTuple):
    text: str
    frequency: int
    tag: str  # The part of speech.


@cache
def load_dictionary(min_frequency: int = 20) -> list[Word]:
    """Return the words of at least `min_frequency` (about 60,000 by default), most frequent first."""
    package = find_spec("jieba")
    assert package and package.origin
    content = Path(package.origin).with_name("dict.txt").read_bytes()
    # Most of the 350,000 lines are rare words, which the regex skips by their number of digits.
    lines = re.findall(rb"\n([^ ]++) ([0-9]{%d,}+) (\w+)" % len(str(min_frequency)), content)
    words = [Word(text.decode(), int(frequency), tag.decode()) for text, frequency, tag in lines]
    frequent = (word for word in words if word.frequency >= min_frequency)
    return sorted(frequent, key=lambda word: -word.frequency)


def read_thesaurus_lines(name: str) -> list[str]:
    lines = (Path(__file__).parent / "thesaurus" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def is_chinese(text: str) -> bool:
    return HANZI.search(text) is not None
