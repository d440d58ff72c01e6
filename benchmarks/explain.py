"""`aug explain` on a finished work directory: completeness, deletion, the refit's agreement, and seconds."""

import argparse
import math
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean, median

import torch
from processes import AUG, measure_process

from augnlu.nlu.explain.explainer import Explainer
from augnlu.nlu.explain.representers import compute_pooled_features, get_head_classes
from augnlu.schemas.formats import read_texts

DELETED_FRACTION = 0.2
RANDOM_DELETIONS = 5


@torch.no_grad()
def compute_confidence(explainer, explanation, part, deleted):
    """Without the `deleted` indices: a label's probability, or a slot's confidence (0 if not found)."""
    original = explanation.answer.text
    text = "".join(character for index, character in enumerate(original) if index not in deleted)
    if part.span:
        found = explainer.predict_with_stage(text)[0].slots
        value = original[slice(*part.span)]
        same = (slot for slot in found if (slot.name, slot.value) == (part.label, value))
        return max((slot.confidence for slot in same), default=0)
    inputs = explainer.featurize([text], [explainer.featurize.tokenizer.encode(text)])
    output = explainer.model.network(*map(torch.from_numpy, inputs))[explanation.exit - 1]
    label = get_head_classes(explainer.model.metadata.labels)[part.kind].index(part.label)
    return math.exp(getattr(output, part.kind)[0, label])


def print_attributions(explainer, texts, rng):
    results = defaultdict(list)
    for text in texts:
        explanation = explainer.explain(text, rows=0)
        indices, count = range(len(text)), math.ceil(DELETED_FRACTION * len(text))
        for part in explanation.parts:
            attribution = part.attribution
            top = sorted(indices, key=attribution.characters.__getitem__)[-count:]
            deletions = [(), top, *(rng.sample(indices, count) for _ in range(RANDOM_DELETIONS))]
            full, no_top, *others = (compute_confidence(explainer, explanation, part, d) for d in deletions)
            results[part.kind].append((attribution.gap, attribution.steps, full, no_top, mean(others)))
    print(f"\n| {len(texts)} texts | scores | median gap | largest gap | mean steps | confidence ", end="")
    print(f"| top {DELETED_FRACTION:.0%} deleted | random {DELETED_FRACTION:.0%} deleted |")
    print("|---" * 8 + "|")
    for kind, rows in results.items():
        gaps, steps, *confidences = zip(*rows, strict=True)
        cells = [kind, len(rows), f"{median(gaps):.2%}", f"{max(gaps):.2%}", f"{mean(steps):.0f}"]
        print("|", " | ".join(map(str, [*cells, *(f"{mean(part):.3f}" for part in confidences)])), "|")


def print_agreement(explainer, texts):
    """The refit's label is the sum of the training examples' contributions, at the exit taken.

    The exported prediction can differ from the layer's own: it is int8, and pairs domain with intent.
    """
    network, classes = explainer.model.network, get_head_classes(explainer.model.metadata.labels)
    pooled = compute_pooled_features(network, explainer.featurize, texts, classes)
    predictions, stages = zip(*map(explainer.predict_with_stage, texts), strict=True)
    print(f"\n| {len(texts)} texts | refit agrees with the layer | with the exported model |\n|---|---|---|")
    for head, names in classes.items():
        with_layer = with_prediction = 0
        for row, (prediction, stage) in enumerate(zip(predictions, stages, strict=True)):
            features = pooled[stage, head][row]
            label = int(explainer.representers.refits[stage, head].compute_logits(features).argmax())
            with_layer += label == int(getattr(network.heads[stage], head)(features).argmax())
            with_prediction += names[label] == getattr(prediction, head)
        print(f"| {head} | {with_layer / len(texts):.1%} | {with_prediction / len(texts):.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="The directory of an `aug run`. It is copied, not changed.")
    parser.add_argument("test", type=Path, help="Questions that the model was not trained on.")
    parser.add_argument("--texts", type=int, default=100, help="How many of them to attribute.")
    args = parser.parse_args()
    texts, rng = list(read_texts(args.test)), Random(0)
    sample = rng.sample(texts, min(args.texts, len(texts)))
    with tempfile.TemporaryDirectory() as directory:
        work = shutil.copytree(args.work, Path(directory, "work"), ignore=shutil.ignore_patterns("explain"))
        print("| call | seconds | CPU seconds |\n|---|---|---|")
        for call in ("first", "second"):
            usage = measure_process(AUG, "explain", "-w", work, "--", sample[0])
            print(f"| {call} | {usage.seconds:.1f} | {usage.cpu_seconds:.1f} |")
        explainer = Explainer(work / "model")
        print_attributions(explainer, sample, rng)
        print_agreement(explainer, texts)


if __name__ == "__main__":
    main()
