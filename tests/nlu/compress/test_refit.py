import copy

import torch

from augnlu.nlu.compress.refit import refit_projections
from augnlu.nlu.config import ModelConfig
from augnlu.nlu.data.batches import Collator
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.model.build import build_teacher
from augnlu.schemas.infer import infer_schema


@torch.no_grad()
def test_refit_reduces_the_pruning_error_on_held_out_examples(tiny_encoder, toy_seeds):
    torch.manual_seed(0)
    model = build_teacher(
        str(tiny_encoder), TrainingData(rows=toy_seeds, schema=infer_schema(toy_seeds)), ModelConfig()
    )
    unpruned = model.network.cpu().eval()
    for weight in unpruned.encoder.model.encoder.parameters():
        if (
            weight.dim() == 2
        ):  # At initialization, layers are too close to the identity for pruning to matter.
            weight.normal_(0, 0.2)
    pruned = copy.deepcopy(unpruned)
    pruned.encoder.prune_layers(
        *(
            torch.arange(width // 2).expand(unpruned.encoder.depth, -1)
            for width in unpruned.encoder.get_widths()
        )
    )
    training, held_out = (
        Collator(model.metadata)(toy_seeds[half::2], torch.device("cpu")) for half in (0, 1)
    )

    def compute_error():
        actual, expected = (
            network(*held_out.inputs)[-1].states[held_out.mask] for network in (pruned, unpruned)
        )
        return (actual - expected).square().mean()

    before = compute_error()
    refit_projections(pruned, unpruned, [training])
    assert compute_error() < 0.7 * before
