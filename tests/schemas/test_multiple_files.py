import msgspec
import pytest

from augnlu.schemas.check import check_file
from augnlu.schemas.errors import InputError
from augnlu.schemas.loading import list_input_files, load_schema, read_sources
from augnlu.schemas.read_options import ReadOptions, get_read_options, use_read_options


def write_files(directory, contents):
    for name, text in contents.items():
        (directory / name).write_text(text, encoding="utf-8")
    return [directory / name for name in contents]


def test_seed_ids_do_not_collide_between_files(tmp_path):
    paths = write_files(
        tmp_path,
        {
            "a.csv": "text,intent,seed\n查余额,balance,1\n余额多少,balance,1\n转账,transfer,\n",
            "b.csv": "text,intent,seed\n挂失,lost,1\n卡丢了,lost,1\n改密码,password,2\n",
        },
    )
    assert [example.seed for example in read_sources(paths).seeds] == [1, 1, 4, 3, 3, 2]
    assert read_sources(paths[:1]) == read_sources(paths[0]) == read_sources([paths[0], paths[0]])
    assert list_input_files(paths, None, []) == paths


def test_lookup_file_adds_values_to_another_file(tmp_path):
    paths = write_files(
        tmp_path,
        {
            "banks.yml": "nlu:\n- lookup: bank\n  examples: |\n    - 建行\n",
            "seeds.csv": "text,intent\n转到[工行](bank),transfer\n",
        },
    )
    assert {value.text for value in load_schema(paths).slots["bank"].values} == {"建行", "工行"}


def test_check_compares_files_despite_unreadable_file(tmp_path):
    first, second, broken = write_files(
        tmp_path,
        {"a.csv": "text,intent\n挂失,lost\n", "b.csv": "text,intent\n挂失,other\n", "c.json": "["},
    )
    result = check_file([first, broken, second])
    assert result.rows == 2
    assert [finding.path for finding in result.errors] == [broken]
    (conflict,) = (finding for finding in result.warnings if finding.kind == "conflict")
    assert conflict.path == second and f"{first}, row 2" in conflict.message


def test_read_options_are_scoped_validated_and_serialisable():
    options = ReadOptions(encoding="big5", slot_columns=("bank",))
    with use_read_options(msgspec.json.decode(msgspec.json.encode(options), type=ReadOptions)):
        assert get_read_options() == options
    assert get_read_options() == ReadOptions()
    with pytest.raises(InputError, match="--encoding 'base64'"):
        ReadOptions(encoding="base64")
