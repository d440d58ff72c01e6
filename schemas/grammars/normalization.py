"""Normalization of time and amount expressions that keeps track of character offsets."""

import re
from collections.abc import Sequence

from ..text import normalize_text

# Only the characters that the grammars use, so that inference needs no conversion library.
_TRADITIONAL = (
    "並併來個僅億儘兒內兩剛動務勞參單噸國圓場塊婦學將對屆層屬師幣幾張後從慶戶採摺攝數"
    "於昇時曆會條棟業樓樣檔檯歐歲歷氣淩滿潤灣為營爲現環畝當盃盡盧碼禮種筆箇節紀約級終"
    "組結統綫緊線總續纔聖臘臨臺與舊茲華萬號裏裡計誕貝負財貳踰較輛轉農這連週運過達還釐"
    "銀錢鍾鎊鐘長閉開閏間陞陰陸陽際隻雙韓頁頃項頭顆類餘馬麼黃點"
)
_SIMPLIFIED = (
    "并并来个仅亿尽儿内两刚动务劳参单吨国圆场块妇学将对届层属师币几张后从庆户采折摄数"
    "于升时历会条栋业楼样档台欧岁历气凌满润湾为营为现环亩当杯尽卢码礼种笔个节纪约级终"
    "组结统线紧线总续才圣腊临台与旧兹华万号里里计诞贝负财贰逾较辆转农这连周运过达还厘"
    "银钱钟镑钟长闭开闰间升阴陆阳际只双韩页顷项头颗类余马么黄点"
)
_TO_SIMPLIFIED = str.maketrans(_TRADITIONAL, _SIMPLIFIED)


def normalize_expression(text: str) -> str:
    """Return `text` in lower case, half width and simplified characters. Offsets are preserved."""
    return normalize_text(text).translate(_TO_SIMPLIFIED)


def remove_matches(pattern: str, text: str) -> tuple[str, Sequence[int]]:
    """Return `text` without the matches of `pattern`, and each remaining character's original offset."""
    removed = {index for match in re.finditer(pattern, text) for index in range(*match.span())}
    if not removed:
        return text, range(len(text))
    offsets = [index for index in range(len(text)) if index not in removed]
    return "".join(text[index] for index in offsets), offsets
