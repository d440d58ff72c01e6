"""The pattern with which `find_all` marks amounts.

Its matches are input features of stored models, so they must not change. `amount_parser` reads more forms.
"""

import re
from functools import cache

from .numerals import NUMBER
from .units import UNIT

# 百分之八 takes no unit, and 半 must have one.
AMOUNT = (
    f"(?P<fraction>[百千]分之)?(?:(?P<number>{NUMBER}|(?<=百分之)百)|(?<!分之)(?P<lone_half>半))"
    f"(?(fraction)(?P<no_unit>)|"
    f"(?:(?P<half>个半(?=小时|月))?(?P<unit> ?{UNIT}|(?<=半)月)|(?(lone_half)(?!))))"
)


@cache
def compile_amount_pattern() -> re.Pattern[str]:
    """Match a number and an optional unit. `lastgroup` is "number" only for a bare number."""
    return re.compile(AMOUNT)
