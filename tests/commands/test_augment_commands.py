import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from augnlu.pipeline.corpus import read_stored_examples, replace_examples
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.schemas.example import Example
from augnlu.schemas.formats import read_examples

SEEDS, SCHEMA, VALUES = ["shop/seeds.csv"], ["--schema", "shop/schema.yaml"], ["--values", "shop/values.csv"]


@pytest.fixture
def shop(aug):
    assert aug("init", "shop").code == 0


@pytest.mark.parametrize("command", ["replace", "augment"])
@pytest.mark.parametrize("inputs", [SEEDS, SCHEMA, SEEDS + VALUES, SEEDS + SCHEMA + VALUES])
def test_the_starter_files_work_as_they_are(aug, shop, command, inputs):
    result = aug(command, *inputs, "-n", 200, "-o", "-")
    assert result.code == 0
    assert len({json.loads(line)["text"] for line in result.out.splitlines()}) == 200
    assert not Path("aug-out").exists()


def test_written_templates_do_not_exceed_the_row_count(aug):
    assert len(aug("augment", "-n", 20, "-o", "-").out.splitlines()) == 20


def test_init_never_overwrites(aug):
    Path("values.csv").write_text("mine")
    assert aug("init", ".").code == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("values.csv", "mine")]


def test_an_input_is_never_overwritten(aug, shop):
    before = Path("shop/values.csv").read_bytes()
    result = aug("replace", *SEEDS, *VALUES, "-o", "shop/../shop/values.csv")
    assert (result.code, Path("shop/values.csv").read_bytes()) == (2, before)


def test_a_second_run_doubles_nothing_and_a_new_schema_drops_generated_rows(aug, shop):
    directory = WorkDirectory(Path("aug-out"))
    aug("replace", *SCHEMA, "-n", 50)
    replace_examples(directory, {"generate"}, [Example(text="生成的", slots=(), method="generate")])
    aug("replace", *SCHEMA, "-n", 30)
    assert [row.method for row in read_stored_examples(directory)] == ["generate", *["replace"] * 30]
    aug("replace", *SEEDS, "-n", 30)
    assert [row.method for row in read_stored_examples(directory)] == ["replace"] * 30
    assert directory.read_schema().wordings[0].example.seed == 1


@pytest.mark.parametrize("arguments", [["missing.jsonl"], ["--schema", "missing"], [*SCHEMA, "-n", 10**12]])
def test_an_error_leaves_the_earlier_output_whole(aug, shop, arguments):
    aug("replace", *SCHEMA, "-n", 20, "-o", "out.jsonl")
    result = aug("replace", *arguments, "-o", "out.jsonl")
    assert (result.code, result.err[:6]) == (2, "Error:")
    assert len(list(read_examples(Path("out.jsonl")))) == 20


@pytest.mark.parametrize("inputs", [[], SEEDS + VALUES])
def test_the_same_seed_gives_the_same_bytes_without_torch(shop, inputs):
    script = "import sys; sys.modules['torch'] = None; from augnlu.cli import main; main()"

    def run_replace(seed, hash_seed):
        command = [sys.executable, "-c", script, "replace", *inputs, "-n", "500", "--seed", seed, "-o", "-"]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": hash_seed})

    assert run_replace("1", "1") == run_replace("1", "2") != run_replace("2", "1")
