import pytest

from augnlu.schemas.files import read_text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gbk", "帮我查一下天气"), ("gbk", "电"), ("big5", "電費是多少"), ("utf-8", "电℃"), ("utf-16", "电费")],
)
@pytest.mark.parametrize(("english_line_count", "repeat_count"), [(0, 1), (300, 1), (0, 30)])
def test_sparse_or_repeated_chinese_is_decoded(tmp_path, encoding, text, english_line_count, repeat_count):
    expected = "what is the weather,forecast\n" * english_line_count + f"{text},query\n" * repeat_count
    (tmp_path / "seeds.csv").write_bytes(expected.encode(encoding))
    assert read_text(tmp_path / "seeds.csv") == expected
