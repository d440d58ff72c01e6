"""Common units and measure words."""

from collections.abc import Iterable

from ..text import normalize_text

# Spellings of one unit are joined by `=`. The first is its canonical name.
# These two tables determine the input features of stored models: add new spellings to `_VARIANTS`.
_TABLE = """
% ‰ 成 折 倍 个百分点
元=块=块钱=元钱 角=毛=毛钱 分钱 美元=美金 欧元 英镑 日元 港元=港币
毫米=mm 厘米=cm=公分 米=m 千米=km=公里 英里 海里 英尺 英寸 里 尺 寸
平方米=㎡=平米=平方 平方千米=平方公里 公顷 亩 毫升=mL 升=L=公升 立方米=立方
毫克=mg 克=g 千克=kg=公斤 吨 斤 磅 盎司
毫秒=ms 秒=秒钟 分钟=min 刻钟 小时=个小时=个钟头 天 个工作日 周=个星期=个礼拜 个月 个季度 年 岁=周岁
伏=V=伏特 千伏=kV 毫安=mA 安=A=安培 毫安时=mAh 欧姆 赫兹=Hz 千赫=kHz 兆赫=MHz=兆赫兹 分贝=dB
瓦=W=瓦特 千瓦=kW 兆瓦=MW 吉瓦=GW 瓦时=Wh 千瓦时=kWh 兆瓦时=MWh 吉瓦时=GWh
伏安=VA 千伏安=kVA 兆伏安=MVA 千乏=kvar 焦耳 千焦=kJ 卡路里 千卡=kcal=大卡 马力
帕=Pa 千帕=kPa 兆帕=MPa 度 摄氏度=℃=°C 华氏度=℉ 千米每小时=km/h=公里每小时 米每秒=m/s
字节 KB MB GB TB 兆 Mbps
"""
_MEASURE_WORD_TABLE = """
个 位 名 人 人次 户 家 台 条 次 遍 件 笔 单 张 份 只 支 本 页 篇 首 部 集 期 章 辆 架 艘 座 栋 间 层 套 组 批
项 种 类 级 档 星 分 票 股 杯 瓶 碗 盒 箱 包 袋 双 根 颗 片 场 步 晚
"""

# Parsed, but neither produced nor marked by `find_all`.
_VARIANTS = {
    "元": "圆 元整 圆整 元正 圆正 块整 人民币 元人民币 块人民币 rmb cny",
    "角": "角整 角钱",
    "美元": "美圆 usd",
    "日元": "日圆",
    "港元": "港圆",
    "度": "度电",
    "个百分点": "百分点",
}

MEASURE_WORDS = tuple(_MEASURE_WORD_TABLE.split())
SPELLINGS = {entry.split("=")[0]: entry.split("=") for entry in (*_TABLE.split(), *MEASURE_WORDS)}
NAMES = {normalize_text(spelling): name for name, spellings in SPELLINGS.items() for spelling in spellings}
ALL_NAMES = NAMES | {variant: name for name, variants in _VARIANTS.items() for variant in variants.split()}

# With this capitalization a symbol is not the listed unit: mW is not MW, 5G is not grams, 5w is 五万.
AMBIGUOUS_SYMBOLS = frozenset({"mW", "mWh", "mVA", "mHz", "MA", "G", "M", "w", "Mb", "Gb"})

# The typical maximum of a unit's values.
MAX_VALUES = {"%": 100, "成": 9, "折": 9, "角": 9, "分钱": 9, "刻钟": 3, "星": 5, "岁": 100}


def build_unit_pattern(spellings: Iterable[str]) -> str:
    """Return a pattern that matches the longest of `spellings`."""
    # Grouped by first character, so that the regex engine does not try every unit.
    suffixes: dict[str, list[str]] = {}
    for spelling in sorted(spellings, key=len, reverse=True):
        suffixes.setdefault(spelling[0], []).append(spelling[1:])
    units = [f"{first}(?:{'|'.join(rest)})" for first, rest in suffixes.items() if any(rest)]
    if characters := "".join(first for first, rest in suffixes.items() if not any(rest)):
        units.append(f"[{characters}]")  # A character class compiles faster than alternatives.
    return f"(?:{'|'.join(units)})(?!(?<=[a-z])[a-z])"


UNIT = build_unit_pattern(NAMES)
