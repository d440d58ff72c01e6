"""How many corrupted labels `aug denoise` finds, beside cleanlab over TF-IDF, and what fixing them gains."""

import argparse
import time
from pathlib import Path
from random import Random

import numpy as np
from cleanlab.filter import find_label_issues
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from augnlu.nlu.config import RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.train import train_student
from augnlu.pipeline.ablation import EQUAL_STEPS
from augnlu.pipeline.defaults import DEFAULT_ENCODER
from augnlu.quality.noise.suspects import find_suspects
from augnlu.quality.noise.words import encode_examples
from augnlu.report.accuracy import score
from augnlu.schemas.formats import read_examples
from augnlu.schemas.infer import infer_schema

CORRUPTED_FRACTION = 0.1


def flip_intents(examples, rng):
    intents, examples = sorted({example.intent for example in examples}), list(examples)
    for index in rng.sample(range(len(examples)), round(CORRUPTED_FRACTION * len(examples))):
        others = [intent for intent in intents if intent != examples[index].intent]
        examples[index] = replace(examples[index], intent=rng.choice(others))
    return examples


def corrupt_slots(examples, rng):
    """In a fraction of the examples that have slots, one is dropped, renamed, or made a character shorter."""
    names, examples = sorted({slot.name for example in examples for slot in example.slots}), list(examples)
    tagged = [index for index, example in enumerate(examples) if example.slots]
    for index in rng.sample(tagged, round(CORRUPTED_FRACTION * len(tagged))):
        slots = list(examples[index].slots)
        position = rng.randrange(len(slots))
        slot = slots[position]
        corruptions = [[], [replace(slot, name=rng.choice([name for name in names if name != slot.name]))]]
        if len(slot.value) > 1:
            corruptions.append([replace(slot, value=slot.value[:-1], end=slot.end - 1)])
        slots[position : position + 1] = rng.choice(corruptions)
        examples[index] = replace(examples[index], slots=tuple(slots))
    return examples


def detect_with_cleanlab(examples):
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2, dtype=np.float32)
    features = vectorizer.fit_transform(example.text for example in examples)
    intents, labels = np.unique([example.intent for example in examples], return_inverse=True)
    probabilities = np.zeros((len(examples), len(intents)))
    for train_indices, test_indices in KFold(5, shuffle=True, random_state=0).split(labels):
        model = LogisticRegression(C=10, max_iter=200).fit(features[train_indices], labels[train_indices])
        probabilities[np.ix_(test_indices, model.classes_)] = model.predict_proba(features[test_indices])
    return dict.fromkeys(np.flatnonzero(find_label_issues(labels, probabilities, n_jobs=1)).tolist())


def create_detector(**options):
    return lambda examples: {s.position: s.suggested for s in find_suspects(examples, **options)}


def evaluate_detector(case, method, detect, examples, clean, encoding_seconds=0.0):
    """Every flagged example counts, whichever of its labels is suspect. Return the suggestions and F1."""
    started = time.process_time()
    found = detect(examples)
    seconds = time.process_time() - started + encoding_seconds
    corrupted = {index for index, example in enumerate(examples) if example != clean[index]}
    hits = corrupted & found.keys()
    f1 = 2 * len(hits) / max(1, len(corrupted) + len(found))
    figures = [""] * 4
    if hits:
        figures[:3] = (f"{figure:.2f}" for figure in (len(hits) / len(found), len(hits) / len(corrupted), f1))
        if any(found.values()):
            figures[3] = f"{sum(found[index] == clean[index] for index in hits) / len(hits):.2f}"
    cells = [case, method, str(len(corrupted)), str(len(found)), *figures, f"{seconds:.0f}"]
    print("|", " | ".join(cells), "|", flush=True)
    return found, f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--effort", type=float, default=0.25, help="of the quick model that is retrained")
    parser.add_argument("--seed", type=int, default=2024)
    args = parser.parse_args()
    clean = list(read_examples(args.data / "massive_zh/train.jsonl"))
    flipped = flip_intents(clean, Random(args.seed))
    started = time.process_time()
    # Shared by the cases below, and counted in the time of each.
    states = encode_examples(clean, args.encoder)
    encoding = time.process_time() - started
    default = create_detector(states=states)
    confident = create_detector(states=states, rule="confident-learning")
    with_encoder = create_detector(encoder=args.encoder)
    baseline = "cleanlab, TF-IDF, logistic regression"

    print("| corruption | method | wrong | flagged | precision | recall | F1 | suggestion right | CPU s |")
    print("|---|---|---|---|---|---|---|---|---|")
    found, f1 = evaluate_detector("intents", "default", default, flipped, clean, encoding)
    _, baseline_f1 = evaluate_detector("intents", baseline, detect_with_cleanlab, flipped, clean)
    evaluate_detector("intents", "--rule confident-learning", confident, flipped, clean, encoding)
    evaluate_detector("intents", "--quick", create_detector(), flipped, clean)
    for case, cleared in (
        ("no domains", {"domain": None}),
        ("only text and intent", {"domain": None, "slots": ()}),
    ):
        examples, truth = ([replace(example, **cleared) for example in part] for part in (flipped, clean))
        evaluate_detector(f"intents, {case}", "default", default, examples, truth, encoding)
    evaluate_detector(f"intents, {case}", "--rule confident-learning", confident, examples, truth, encoding)
    evaluate_detector("none", "default", default, clean, clean, encoding)
    evaluate_detector("none", baseline, detect_with_cleanlab, clean, clean)
    for name in ("massive_zh", "smp2019"):
        truth = list(read_examples(args.data / name / "train.jsonl"))
        examples = corrupt_slots(truth, Random(args.seed))
        evaluate_detector(f"slots of {name}", "default", with_encoder, examples, truth)
    print(f"\nF1 is {f1 / baseline_f1:.2f} times the baseline's.\n")

    test = list(read_examples(args.data / "massive_zh/test.jsonl"))
    print(f"| quick model at effort {args.effort}, on | intent accuracy | sentence accuracy |\n|---|---|---|")
    for name, examples in {
        "flipped intents": flipped,
        "the same, with every suggestion applied": [found.get(*item) for item in enumerate(flipped)],
        "the original file": clean,
    }.items():
        data = TrainingData(rows=examples, schema=infer_schema(examples))
        model = train_student(data, EQUAL_STEPS, None, RunConfig(step_scale=args.effort)).create_predictor()
        accuracy = score(test, model.predict(example.text for example in test))
        print(f"| {name} | {accuracy.intent_accuracy:.1f} | {accuracy.sentence_accuracy:.1f} |", flush=True)


if __name__ == "__main__":
    main()
