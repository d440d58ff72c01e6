"""The decoders, on tiny models with random weights: their erratic outputs reach the edge cases."""

from itertools import product

import pytest
import torch

from augnlu.generator.decoding.beam import decode_beam
from augnlu.generator.decoding.path import decode_contrastive, decode_greedy, decode_nucleus
from augnlu.generator.decoding.stepper import Stepper
from augnlu.generator.model import KeywordLSTM
from augnlu.generator.settings import GeneratorConfig
from augnlu.generator.vocabulary import END, PAD

VOCABULARY_SIZE, MAX_STEPS = 16, 14
SLOTS, WORDS = range(4, 8), range(8, VOCABULARY_SIZE)
KEYWORDS = torch.tensor([[4, 0, 0, 0], [4, 4, 5, 9], [0, 0, 0, 0], [5, 6, 7, 0], [6, 10, 0, 0], [7, 0, 0, 0]])
CONDITIONS = torch.tensor([[3, 8], [3, 9]] * 3)
DECODERS = {
    "greedy": decode_greedy,
    "contrastive": lambda *args: decode_contrastive(*args, k=3, alpha=0.6),
    "beam": lambda *args: decode_beam(*args, width=3),
    "nucleus": lambda *args: decode_nucleus(*args, top_p=0.9, rng=torch.Generator().manual_seed(0)),
}


@pytest.fixture(autouse=True)
def inference_mode():
    with torch.inference_mode():
        yield


@pytest.fixture(params=product((True, False), range(3)), ids=str)
def model(request):
    guided, random_seed = request.param
    torch.manual_seed(random_seed)
    model = KeywordLSTM(
        GeneratorConfig(embedding_size=8, hidden_size=12, guided=guided), VOCABULARY_SIZE, mean_length=6
    )
    model.output.weight *= 6
    model.output.bias[END] += 0.5
    return model


def start_decoding(model, rows=slice(None), width=None):
    stepper = Stepper(
        model, torch.tensor([token == END or token in WORDS for token in range(VOCABULARY_SIZE)])
    )
    return stepper, stepper.create_state(KEYWORDS[rows, :width], CONDITIONS[rows]), MAX_STEPS


def strip_padding(row):
    return [token for token in row.tolist() if token != PAD]


def run_forward_pass(model, row, tokens):
    """Return hidden states and next-token probabilities from `forward`, which has no decoder state."""
    hidden = model(KEYWORDS[row, None], CONDITIONS[row, None], torch.tensor([[*tokens, PAD]])).hidden[0]
    keywords = strip_padding(KEYWORDS[row]) if model.config.guided else []
    pending = {token for token in keywords if tokens.count(token) < keywords.count(token)}
    allowed = sorted(set(WORDS) - set(keywords) | (pending or {END}))
    return hidden, dict(zip(allowed, model.output(hidden[-1])[allowed].softmax(0).tolist(), strict=True))


def test_degenerate_settings_equal_greedy_decoding(model):
    expected = decode_greedy(*start_decoding(model))
    assert torch.equal(decode_contrastive(*start_decoding(model), k=1, alpha=0.6), expected)
    assert torch.equal(decode_contrastive(*start_decoding(model), k=4, alpha=0), expected)
    assert torch.equal(decode_beam(*start_decoding(model), width=1), expected)
    assert torch.equal(decode_nucleus(*start_decoding(model), top_p=1e-6, rng=torch.Generator()), expected)


@pytest.mark.parametrize("name", ["greedy", "contrastive", "beam"])
def test_decoding_is_independent_of_batch_padding(model, name):
    batched = DECODERS[name](*start_decoding(model))
    for row, keywords in enumerate(KEYWORDS):
        alone = DECODERS[name](*start_decoding(model, [row], width=max(1, len(strip_padding(keywords)))))
        assert strip_padding(alone[0]) == strip_padding(batched[row])


def test_contrastive_search_equals_a_naive_reference(model):
    k, alpha = 3, 0.6
    model.output.bias[END] -= 0.5  # Otherwise one of the models would end every row at once.
    decoded = decode_contrastive(*start_decoding(model), k, alpha)
    assert not torch.equal(decoded, decode_greedy(*start_decoding(model)))
    for row in range(len(KEYWORDS)):
        tokens = []
        while len(tokens) < MAX_STEPS and END not in tokens:
            history, probs = run_forward_pass(model, row, tokens)
            scores = {}
            for token in sorted(probs, key=probs.get, reverse=True)[:k]:
                next_hidden = run_forward_pass(model, row, [*tokens, token])[0][-1]
                similarity = torch.cosine_similarity(history, next_hidden).max()
                scores[token] = (1 - alpha) * probs[token] - alpha * similarity
            tokens.append(END if max(probs, key=probs.get) == END else max(scores, key=scores.get))
        assert strip_padding(decoded[row]) == tokens


def test_exhaustive_beam_finds_the_most_probable_path(model):
    stepper, state, _ = start_decoding(model, [0])
    paths = {(): 1.0}
    for _ in range(3):
        for path in [path for path in paths if END not in path]:
            probability = paths.pop(path)
            paths |= {
                (*path, t): probability * p for t, p in run_forward_pass(model, 0, list(path))[1].items()
            }
    assert tuple(strip_padding(decode_beam(stepper, state, 3, width=200)[0])) == max(paths, key=paths.get)


@pytest.mark.parametrize("model", [(True, seed) for seed in range(3)], indirect=True, ids=str)
@pytest.mark.parametrize("name", DECODERS)
def test_constraints_emit_each_keyword_exactly_once(model, name):
    model.output.bias[[END, *SLOTS, 9, 10]] += 4  # Biased towards early stops and repeated keywords.
    stepper, state, _ = start_decoding(model)
    rows = [strip_padding(row) for row in DECODERS[name](stepper, state, 80)]
    assert any(END in tokens for tokens in rows)
    for tokens, keywords in zip(rows, map(strip_padding, KEYWORDS), strict=True):
        for token in {*SLOTS, *keywords}:
            missing = keywords.count(token) - tokens.count(token)
            assert missing == 0 if END in tokens else missing >= 0
        assert END not in tokens[:-1]


@pytest.mark.parametrize("name", DECODERS)
def test_forced_prefix_is_emitted_first(model, name):
    stepper, state, steps = start_decoding(model)
    prefix = torch.tensor([[11, 12]] * len(KEYWORDS))
    assert torch.equal(DECODERS[name](stepper, state._replace(prefix=prefix), steps)[:, :2], prefix)


def test_nucleus_sampling_follows_the_probabilities_within_its_nucleus(model):
    stepper, state, _ = start_decoding(model, [0] * 4000)
    probs, tokens = stepper.compute_log_probs(state)[0].exp().sort(descending=True)
    probs[probs.cumsum(0) - probs >= 0.7] = 0
    drawn = decode_nucleus(stepper, state, 1, 0.7, torch.Generator().manual_seed(0))[:, 0]
    frequencies = drawn.bincount(minlength=VOCABULARY_SIZE)[tokens] / len(drawn)
    assert torch.allclose(frequencies, probs / probs.sum(), atol=0.03)
    assert not frequencies[probs == 0].any()
