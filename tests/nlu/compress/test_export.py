"""Export of each architecture, with random weights, which quantize worse than trained ones."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from transformers import AlbertConfig, AlbertModel, BertTokenizer

from augnlu.augment.mix import augment
from augnlu.nlu.compress import export
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.config import ModelConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.model.build import build_scratch_model, build_teacher
from augnlu.runtime import onnx_model
from augnlu.runtime.graphs import verify_checksums
from augnlu.runtime.inputs import Featurizer
from augnlu.schemas.infer import infer_schema

ARCHITECTURES = {
    "bilstm": (None, ModelConfig(lstm_layers=2, lstm_size=16, embedding_size=16)),
    "bert and bilstm": ("bert", ModelConfig(lstm_layers=1, lstm_size=16)),
    "albert with exits": ("albert", ModelConfig(exits=True)),
}


@pytest.fixture(scope="module")
def data(toy_seeds):
    schema = infer_schema(toy_seeds)
    return TrainingData(rows=list(augment(schema, 150)), schema=schema)


@pytest.fixture(scope="module")
def texts(data):
    return [example.text for example in data.rows]


@pytest.fixture(scope="module", params=ARCHITECTURES)
def model(request, data, texts, tiny_encoder, tmp_path_factory):
    encoder, config = ARCHITECTURES[request.param]
    torch.manual_seed(0)
    directory = tiny_encoder
    if encoder == "albert":
        directory, tokenizer = tmp_path_factory.mktemp("albert"), BertTokenizer.from_pretrained(tiny_encoder)
        sizes = {"embedding_size": 16, "hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
        AlbertModel(AlbertConfig(vocab_size=len(tokenizer), num_hidden_layers=2, **sizes)).save_pretrained(
            directory
        )
        tokenizer.save_pretrained(directory)
    model = (
        build_teacher(str(directory), data, config) if encoder else build_scratch_model(data, texts, config)
    )
    for weight in model.network.parameters():
        if weight.ndim > 1:  # Large enough that an error in any layer changes the scores.
            torch.nn.init.normal_(weight, std=0.2)
    return model


@pytest.fixture(scope="module")
def exports(model, tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    for precision in ("int8", "float16", "float32"):
        export_onnx(model, root / precision, [], precision)
    return root


def compute_final_scores(predictor, texts):
    metadata = predictor.card
    inputs = Featurizer(metadata)(texts, list(map(metadata.tokenizer.encode, texts)))
    outputs = [inputs.ids]
    for stage in predictor.stages:
        outputs = stage(outputs[-1], inputs.features)
    return np.concatenate([part.reshape(len(texts), -1) for part in outputs[:4]], 1)


def select_equal_length(texts):
    return [text for text in texts if len(text) == 8]


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("float16", 0.02), ("int8", 0.25)])
def test_onnx_scores_match_torch(model, exports, texts, precision, tolerance):
    in_onnx = compute_final_scores(
        onnx_model.load_onnx_model(exports / precision), select_equal_length(texts)
    )
    assert in_onnx.dtype == np.float32
    np.testing.assert_allclose(
        in_onnx, compute_final_scores(model.create_predictor(), select_equal_length(texts)), 0, tolerance
    )


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_predictions_are_independent_of_batching(exports, texts, precision):
    predictor, batch = onnx_model.load_onnx_model(exports / precision), select_equal_length(texts)
    assert len(batch) > 4
    unbatched = np.concatenate([compute_final_scores(predictor, [text]) for text in batch])
    np.testing.assert_allclose(compute_final_scores(predictor, batch), unbatched, 0, 1e-5)
    for batched, text in zip(predictor.predict(texts), texts, strict=True):
        (single,) = predictor.predict([text])
        assert (batched.domain, batched.intent) == (single.domain, single.intent)
        assert [(s.name, s.start, s.end) for s in batched.slots] == [
            (s.name, s.start, s.end) for s in single.slots
        ]


def test_int8_leaves_no_encoder_weight_in_float(exports):
    for path in (exports / "int8").glob("*.onnx"):
        graph = onnx.load(path).graph
        names = {tensor.name for tensor in graph.initializer if tensor.data_type == tensor.FLOAT}
        in_float = [
            node.name
            for node in graph.node
            if node.op_type in ("LSTM", "Identity") or (node.op_type == "MatMul" and node.input[1] in names)
        ]
        assert all("heads" in name or "features" in name for name in in_float)
        assert any(node.op_type in ("MatMulIntegerToFloat", "Scan") for node in graph.node)


def test_float16_computes_log_probabilities_in_float32(exports):
    """On a CPU every operator is upcast, so only the graph shows what a GPU would round."""
    graph = onnx.shape_inference.infer_shapes(
        onnx.load(exports / "float16/stage-0.onnx"), strict_mode=True
    ).graph
    types = {value.name: value.type.tensor_type.elem_type for value in graph.value_info}

    def get_input_types(operator):
        return {types.get(node.input[0]) for node in graph.node if node.op_type == operator}

    assert get_input_types("LogSoftmax") == {onnx.TensorProto.FLOAT}
    assert get_input_types("MatMul") == {onnx.TensorProto.FLOAT16}
    assert all(np.isfinite(onnx.numpy_helper.to_array(tensor)).all() for tensor in graph.initializer)


def test_only_float16_requests_cuda_and_warns_on_fallback(exports, monkeypatch, capsys):
    requested, warnings, session = {}, [], onnxruntime.InferenceSession

    def create_cpu_session(path, options, providers, **kwargs):
        requested[path.parent.name] = providers[0]
        if onnx_model.CUDA in providers:
            print("EP Error")  # As the runtime does, before it falls back.
        return session(path, options, providers=[onnx_model.CPU], **kwargs)

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [onnx_model.CUDA, onnx_model.CPU])
    monkeypatch.setattr(onnxruntime, "InferenceSession", create_cpu_session)
    monkeypatch.setattr(onnx_model.log, "warning", warnings.append)
    for directory in exports.iterdir():
        onnx_model.load_onnx_model(directory)
    assert requested == {"float16": onnx_model.CUDA, "float32": onnx_model.CPU, "int8": onnx_model.CPU}
    assert len(warnings) == 1 and capsys.readouterr().out == ""


@pytest.mark.parametrize(("int8_accuracy", "expected"), [(89.6, "int8"), (89.4, "float32")])
def test_export_falls_back_to_float32_if_int8_loses_over_half_a_point(
    data, texts, tmp_path, monkeypatch, int8_accuracy, expected
):
    scores = iter([90, int8_accuracy])
    monkeypatch.setattr(export, "_measure_accuracy", lambda *_: next(scores))
    export_onnx(build_scratch_model(data, texts, ARCHITECTURES["bilstm"][1]), tmp_path / "model", data.rows)
    assert verify_checksums(tmp_path / "model", 1) == expected
    operators = {node.op_type for node in onnx.load(tmp_path / "model/stage-0.onnx").graph.node}
    assert ("LSTM" in operators) == (expected == "float32")
