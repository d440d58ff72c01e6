"""An LSTM that attends to keywords, with a coverage vector (MTA-LSTM, the generator of CSTG).

With keyword embeddings e_j, c_0 = 1 and h_0 = 0:

    phi   = N sigmoid(U [e_1; ...; e_K])                  each keyword's attention budget
    a_t   = softmax_j(c_(t-1),j * v . tanh(A h_(t-1) + B e_j))
    c_t   = c_(t-1) - a_t / phi
    h_t   = LSTM([emb(y_(t-1)); sum_j a_tj e_j; guide_t], h_(t-1))
    P(y_t) = softmax(W h_t)

N is the mean target length. The paper has no guide: ours sums the embeddings of the conditions and of the
keywords not yet emitted. Shapes: B rows, K keywords, T steps, E embedding, H hidden, V vocabulary.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .settings import GeneratorConfig
from .vocabulary import PAD, START

MIN_BUDGET = 0.5  # In steps. Coverage is divided by the budget.


class KeywordMemory(NamedTuple):
    values: Tensor  # (B, K, E): e_j
    keys: Tensor  # (B, K, E): B e_j
    padding_bias: Tensor  # (B, K): added to the attention scores; very negative at PAD
    budget: Tensor  # (B, K): phi


class LSTMOutput(NamedTuple):
    hidden: Tensor  # (B, T, H)
    coverage: Tensor  # (B, T, K)
    budget: Tensor  # (B, K)


class KeywordLSTM(nn.Module):
    def __init__(self, config: GeneratorConfig, vocabulary_size: int, mean_length: float) -> None:
        super().__init__()
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        context_size = hidden_size + embedding_size * (2 if config.guided else 1)
        self.config, self.mean_length = config, mean_length
        self.embedding = nn.Embedding(vocabulary_size, embedding_size, padding_idx=PAD)
        self.query = nn.Linear(hidden_size, embedding_size, bias=False)
        self.key = nn.Linear(embedding_size, embedding_size)
        self.score = nn.Linear(embedding_size, 1, bias=False)
        self.budget = nn.Linear(config.max_keywords * embedding_size, config.max_keywords, bias=False)
        # The LSTM's weights, split by input: the candidates of one step then share all but `token_gates`.
        self.token_gates = nn.Linear(embedding_size, 4 * hidden_size)
        self.context_gates = nn.Linear(context_size, 4 * hidden_size, bias=False)
        self.output = nn.Linear(hidden_size, vocabulary_size)

    def encode_keywords(self, keywords: Tensor) -> KeywordMemory:
        """`keywords` is (B, K), with K at most `max_keywords`."""
        values = self.embedding(keywords)
        flattened = values.flatten(1)  # (B, K * E)
        fractions = (flattened @ self.budget.weight[: keywords.shape[1], : flattened.shape[1]].T).sigmoid()
        budget = (self.mean_length * fractions).clamp(min=MIN_BUDGET)
        return KeywordMemory(values, self.key(values), (keywords == PAD) * -1e4, budget)

    def apply_attention(
        self, memory: KeywordMemory, hidden: Tensor, coverage: Tensor, guide: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Map `hidden` (B, H), `coverage` (B, K) and `guide` (B, E) to context gates (B, 4H) and c_t."""
        scores = self.score(torch.tanh(memory.keys + self.query(hidden)[:, None]))[..., 0]
        attention = torch.addcmul(memory.padding_bias, coverage, scores).softmax(-1)
        context = (attention[..., None] * memory.values).sum(1)
        inputs = (hidden, context, guide) if self.config.guided else (hidden, context)
        return self.context_gates(torch.cat(inputs, -1)), coverage - attention / memory.budget

    def forward(self, keywords: Tensor, conditions: Tensor, targets: Tensor) -> LSTMOutput:
        """Return the states that predict `targets` (B, T) from `keywords` (B, K) and `conditions` (B, 2)."""
        memory = self.encode_keywords(keywords)
        tokens = nn.functional.pad(targets[:, :-1], (1, 0), value=START)
        matches = (tokens[:, :, None] == keywords[:, None]).long()  # (B, T, K)
        is_pending = matches.cumsum(1) - matches < count_required_emissions(keywords)[:, None]
        guides = is_pending.float() @ memory.values + self.embedding(conditions).sum(1, keepdim=True)
        hidden = cell = memory.values.new_zeros(len(tokens), self.config.hidden_size)
        coverage = torch.ones_like(memory.budget)
        hidden_states, coverages = [], []
        all_token_gates = self.token_gates(self.embedding(tokens))  # (B, T, 4H)
        for token_gates, guide in zip(all_token_gates.unbind(1), guides.unbind(1), strict=True):
            context_gates, coverage = self.apply_attention(memory, hidden, coverage, guide)
            hidden, cell = apply_lstm_cell(context_gates + token_gates, cell)
            hidden_states.append(hidden)
            coverages.append(coverage)
        return LSTMOutput(torch.stack(hidden_states, 1), torch.stack(coverages, 1), memory.budget)


def count_required_emissions(keywords: Tensor) -> Tensor:
    """Return (B, K): the emissions of its token that cover each keyword; 2 for the second of equal ones."""
    return (keywords[:, :, None] == keywords[:, None]).tril().sum(-1) * (keywords != PAD)


def apply_lstm_cell(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Return the next hidden and cell states from the pre-activations `gates` (..., 4H) and `cell`."""
    sigmoid_gates, candidate = gates.split((3 * cell.shape[-1], cell.shape[-1]), -1)
    input_gate, forget_gate, output_gate = sigmoid_gates.sigmoid().chunk(3, -1)
    cell = torch.addcmul(forget_gate * cell, input_gate, candidate.tanh())
    return output_gate * cell.tanh(), cell
