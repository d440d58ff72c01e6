import msgspec

from augnlu.augment.segments import Segment, build_template
from augnlu.schemas.example import Example, Slot
from augnlu.schemas.schema import Template


def test_template_round_trips_through_segments():
    example = Example.from_pieces(["查询", Slot("org", "保定", 0, 0, "保定市"), "电量"], intent="total")
    segments = Segment.from_example(example, ["city"], tokenize=list)
    assert [segment.text for segment in segments] == ["查", "询", "保定", "电", "量"]
    assert build_template(segments, intent="total") == Template(example, ("city",))


def test_stored_array_order_is_text_slot_group_canonical():
    expected = Segment(text="a", slot="b", group="c", canonical="d")
    assert msgspec.json.decode('["a","b","c","d"]', type=Segment) == expected
