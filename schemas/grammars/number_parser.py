"""Parsing numbers in Arabic, Chinese, financial and mixed numerals."""

import re
from decimal import Decimal

from .normalization import normalize_expression
from .numerals import DIGIT, DIGIT_TRANSLATION, SCALES

_FINANCIAL = "壹贰叁参肆伍陆柒捌玖拾佰仟"
_FINANCIAL_TRANSLATION = str.maketrans(_FINANCIAL, "一二三三四五六七八九十百千")
_SYMBOL_TRANSLATION = str.maketrans("\t\u00a0\u2009\u202f−﹣○￥", "    --〇¥")
# 参, 肆, 伍, 陆 and 拾 are numerals only in context: 10万参加 is not 103,000, nor 大陆五万 65万.
_FINANCIAL_NUMERAL = re.compile(
    "[壹贰叁柒捌玖佰仟]|^[肆伍陆拾]"
    f"|[参肆伍陆](?= ?[拾佰仟十百千万亿元圆角点])|拾(?= ?[{_FINANCIAL}万亿元圆])"
    f"|(?:(?<=[拾佰仟零])|(?<=[{_FINANCIAL}][万亿点角]))[参肆伍陆]|(?<=[{_FINANCIAL}])拾"
)
_SPACED_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?: [0-9]{3})+(?![0-9])")
_ARABIC = re.compile(r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,7}|[0-9]{1,24})(?:[.点][0-9]{1,12})?")
_CHINESE = re.compile(f"{DIGIT}{{3,24}}|(?:{DIGIT}|两)?点{DIGIT}{{1,12}}|{DIGIT}|两")

SIGN = "负|零下|-"


def normalize_numerals(text: str) -> str:
    """Apply `normalize_expression`, and map financial numerals and 1 200 to 一 and 1,200. Keeps offsets."""
    text = normalize_expression(text).translate(_SYMBOL_TRANSLATION)
    text = _FINANCIAL_NUMERAL.sub(lambda match: match[0].translate(_FINANCIAL_TRANSLATION), text)
    return _SPACED_THOUSANDS.sub(lambda match: match[0].replace(" ", ","), text)


def parse_number(text: str) -> Decimal | None:
    """Return the value of normalized, unspaced `text`, or None if it is malformed or ambiguous."""
    body = re.sub(f"^(?:{SIGN})", "", text)
    if body.startswith("点"):
        return None
    try:
        value = _evaluate_numeral(body)
    except ValueError:
        return None
    return value if body == text else -value


def _evaluate_numeral(text: str) -> Decimal:
    """Split `text` at its largest scale, and return coefficient * scale + remainder."""
    mark = next((mark for mark in reversed(SCALES) if mark in text), None)
    if mark is None:
        return _evaluate_digits(text)
    head, _, tail = text.partition(mark)
    scale = SCALES[mark]
    coefficient = _evaluate_coefficient(head, mark)
    remainder = _evaluate_remainder(tail, mark) if tail else Decimal()
    if not coefficient and (tail or mark == "十" or head == "零"):
        raise ValueError(f"zero coefficient in {text!r}")
    if tail and (not 0 < remainder < scale or coefficient != int(coefficient)):
        raise ValueError(f"inconsistent terms in {text!r}")
    if head.endswith("万") and len(tail) == 1:
        raise ValueError(f"ambiguous last digit in {text!r}")
    return coefficient * scale + remainder


def _evaluate_digits(text: str) -> Decimal:
    if not (_ARABIC.fullmatch(text) or _CHINESE.fullmatch(text)):
        raise ValueError(f"invalid digits {text!r}")
    return Decimal(text.translate(DIGIT_TRANSLATION).replace(",", "").replace("点", "."))


def _evaluate_coefficient(text: str, mark: str) -> Decimal:
    if mark == "十" and len(text) > 1:
        raise ValueError(f"invalid count of tens {text!r}")
    if re.fullmatch(f"{DIGIT}{{2,}}", text):
        raise ValueError(f"approximate coefficient {text!r}")
    if mark == "亿" and text.endswith("个半"):
        return _evaluate_numeral(text.removesuffix("个半")) + Decimal("0.5")
    if mark == "亿":
        return Decimal("0.5") if text == "半个" else _evaluate_numeral(text.removesuffix("个"))
    return _evaluate_numeral(text) if mark == "万" else _evaluate_digits(text or "1" * (mark == "十"))


def _evaluate_remainder(text: str, mark: str) -> Decimal:
    """Return the value of `text`, which follows the scale `mark`."""
    if re.match("[零〇0][^点.]", text):
        return _evaluate_numeral(text[1:])
    next_scale = SCALES[mark] // 10
    if re.fullmatch(f"[0-9]|{DIGIT}", text):  # The next scale is implied: 一万五 is 15,000.
        return _evaluate_digits(text) * next_scale
    value = _evaluate_numeral(text)
    # 一亿五千 may omit 万, 3万25 may be 3.25万, and 一万两 may count taels.
    omits_scale = mark == "亿" and "万" not in text and value < next_scale
    is_short = 1 <= value < min(next_scale, 100) and not SCALES.keys() & set(text)
    if omits_scale or is_short or text == "两":
        raise ValueError(f"ambiguous remainder {text!r} after {mark}")
    return value
