import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModel

from augnlu.nlu.model.encoders import Transformer
from augnlu.report.mauve import MIN_SAMPLE_SIZE, compute_mauve
from augnlu.schemas.errors import InputError
from augnlu.training.pretrained import SUPPORTED_MODEL_TYPES, load_encoder

TINY_SIZES = {
    "vocab_size": 200,
    "hidden_size": 16,
    "embedding_size": 8,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}


@pytest.fixture
def encoder_directory(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


@pytest.mark.parametrize("model_type", SUPPORTED_MODEL_TYPES)
def test_running_layers_singly_equals_the_forward_pass(model_type, tmp_path):
    AutoModel.from_config(AutoConfig.for_model(model_type, **TINY_SIZES)).save_pretrained(tmp_path)
    transformer = Transformer(load_encoder(str(tmp_path)))
    ids, mask = torch.tensor([[5, 6, 7, 8, 0]]), torch.tensor([[True, True, True, True, False]])
    states = transformer(ids)
    for index in range(transformer.depth):
        states = transformer.run_layer(index, states, mask)
    torch.testing.assert_close(states, transformer.model(ids, attention_mask=mask).last_hidden_state)


@pytest.mark.parametrize(
    "model_type", ["roformer", "megatron-bert", "deberta-v2", "mpnet", "distilbert", "gpt2", "t5"]
)
def test_run_rejects_an_unsupported_encoder_before_any_stage(aug, toy_file, encoder_directory, model_type):
    AutoConfig.for_model(model_type).save_pretrained(encoder_directory)
    result = aug("run", toy_file, "--encoder", encoder_directory)
    assert result.code == 2
    assert f"model_type '{model_type}' is not supported" in result.err
    assert "Augment" not in result.err


@pytest.mark.parametrize("command", ["train-nlu", "denoise", "rewrite"])
def test_other_commands_reject_an_unsupported_encoder(aug, toy_file, encoder_directory, command):
    AutoConfig.for_model("t5").save_pretrained(encoder_directory)
    assert aug("augment", toy_file, "-n", 300).code == 0
    result = aug(command, *[toy_file] * (command == "denoise"), "--encoder", encoder_directory)
    assert result.code == 2
    assert "model_type 't5' is not supported" in result.err


def test_truncated_weights_raise_an_input_error(encoder_directory):
    weights = encoder_directory / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(InputError, match="could not load this encoder"):
        load_encoder(str(encoder_directory))


def test_the_report_gives_an_unsupported_encoder_as_the_reason_for_no_mauve(encoder_directory):
    AutoConfig.for_model("t5").save_pretrained(encoder_directory)
    score = compute_mauve(["你好"] * MIN_SAMPLE_SIZE, ["再见"] * MIN_SAMPLE_SIZE, str(encoder_directory))
    assert score.value is None
    assert "model_type 't5' is not supported" in str(score)
