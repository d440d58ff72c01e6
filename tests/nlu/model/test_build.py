import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModel

from augnlu.nlu.config import ModelConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.model.build import build_teacher, compute_unlisted_penalty
from augnlu.nlu.model.joint import JointModel
from augnlu.schemas.errors import InputError
from augnlu.schemas.infer import infer_schema
from augnlu.schemas.schema import Pool, Value
from augnlu.training.pretrained import SUPPORTED_MODEL_TYPES

OFFSET_POSITION_TYPES = {"roberta", "xlm-roberta", "camembert", "data2vec-text"}


@pytest.fixture(scope="module")
def data(toy_seeds):
    return TrainingData(rows=toy_seeds, schema=infer_schema(toy_seeds))


def test_teacher_drops_its_top_layers(data, tiny_encoder, tmp_path):
    full = build_teacher(tiny_encoder, data, ModelConfig()).network.encoder
    build_teacher(tiny_encoder, data, ModelConfig(dropped_layer_fraction=0.5)).save(tmp_path / "teacher")
    short = JointModel.load(tmp_path / "teacher").network.encoder
    assert short.depth == len(short.model.encoder.layer) == full.depth - full.depth // 2 < full.depth
    assert torch.equal(short.get_layer(0).output.dense.weight.cpu(), full.get_layer(0).output.dense.weight)


@pytest.mark.parametrize("model_type", SUPPORTED_MODEL_TYPES)
def test_teacher_requires_positions_for_the_longest_text(model_type, data, tiny_encoder, tmp_path):
    directory = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}

    def build_with_positions(count):
        count += 2 * (model_type in OFFSET_POSITION_TYPES)
        config = AutoConfig.for_model(model_type, vocab_size=4000, max_position_embeddings=count, **sizes)
        AutoModel.from_config(config).save_pretrained(directory)
        return build_teacher(str(directory), data, ModelConfig())

    assert build_with_positions(502).create_predictor().predict(["长" * 500])
    with pytest.raises(InputError, match=r"has 501 positions.* needs 502"):
        build_with_positions(501)


def test_only_a_slot_with_repeated_seed_values_has_an_unlisted_penalty():
    def compute_penalty(*counts, **options):
        values = tuple(Value(str(index), seen=count) for index, count in enumerate(counts))
        return compute_unlisted_penalty(Pool(values, **options))

    assert compute_penalty(20, 15, 1) > compute_penalty(3, 3, 1) > 0
    assert compute_penalty(1, 1, 1, 2) <= 0
    assert compute_penalty(0, 0, 0) <= 0  # The values are only in a table.
    assert compute_penalty(20, 20, grammar="time") <= 0
