"""Students of one teacher: the recipes, the depth sweep and the ablations, with accuracy against latency.

A student that is already in OUT is not trained again. So train first, and run again on an idle machine.
"""

import argparse
from functools import cache
from pathlib import Path

from inference_speed import format_mean_exit, measure_latencies, measure_megabytes, read_distinct_texts
from matplotlib import pyplot
from msgspec.structs import replace

import augnlu
from augnlu.nlu.compress.export import export_onnx
from augnlu.nlu.config import RunConfig
from augnlu.nlu.data.dataset import TrainingData
from augnlu.nlu.model.joint import JointModel
from augnlu.nlu.recipes import RECIPES
from augnlu.nlu.train import build_distillation_dataset, train_student_on
from augnlu.pipeline.work_directory import WorkDirectory
from augnlu.report.accuracy import score
from augnlu.schemas.formats import read_examples
from augnlu.schemas.storage.versioned import read_versioned

EXITS, BILSTM = RECIPES["early-exit"].student, RECIPES["bilstm"].student
SHORT_STEP_SCALE = 0.15  # For the sweep and the ablations.
# The training config, the step scale, and whether to distil from the teacher.
STUDENTS = {
    "tinybert": (RECIPES["tinybert"].student, 0.5, True),
    **{
        f"exits-{layers}": (replace(EXITS, model=replace(EXITS.model, layers=layers)), SHORT_STEP_SCALE, True)
        for layers in (2, 4, 6, 12)
    },
    "exits-6-undistilled": (EXITS, SHORT_STEP_SCALE, False),
    "bilstm-weighted": (BILSTM, SHORT_STEP_SCALE, True),
    "bilstm-unweighted": (
        replace(BILSTM, loss_weights=replace(BILSTM.loss_weights, balance_classes=False)),
        SHORT_STEP_SCALE,
        True,
    ),
}


def train_students(names, work, output):
    data, teacher = read_versioned(work.training_data, TrainingData), JointModel.load(work.teacher)
    recipe = RECIPES["early-exit"]
    get_dataset = cache(
        lambda distil: build_distillation_dataset(data, recipe, distil and teacher, RunConfig())
    )
    for name in names:
        if not (output / name).exists():
            config, step_scale, distil = STUDENTS[name]
            run_config = RunConfig(step_scale=step_scale)
            student = train_student_on(get_dataset(distil), data, config, teacher, run_config)
            export_onnx(student, output / name, [])  # With no examples to check, it stays int8.


def export_with_exit_rule(source, directory, **rule):
    model = JointModel.load(source)
    model.metadata = replace(model.metadata, **rule)
    export_onnx(model, directory, [])
    return directory


def plot_accuracy(points, path):
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 8})
    figure, axes = pyplot.subplots(figsize=(8, 4.5), layout="constrained")
    for name, (milliseconds, accuracy) in points.items():
        is_short = name in STUDENTS and STUDENTS[name][1] < 1
        axes.plot(milliseconds, accuracy, "o", color="tab:blue", fillstyle="none" if is_short else "full")
        axes.annotate(name, (milliseconds, accuracy), (5, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="ms a question", ylabel="sentence accuracy (hollow: short training)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.15)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the work directory of `aug run --recipe early-exit`")
    parser.add_argument("test", type=Path, help="labelled questions")
    parser.add_argument("out", type=Path, help="a directory for the students and the plot")
    parser.add_argument("--train", nargs="+", choices=STUDENTS, help="only train these")
    parser.add_argument("--also", nargs="+", default=[], metavar="NAME=MODEL", help="models of other runs")
    args = parser.parse_args()
    work = WorkDirectory(args.work)
    train_students(args.train or STUDENTS, work, args.out)
    if args.train:
        return
    export_onnx(JointModel.load(work.teacher), args.out / "teacher", [])
    directories = {"teacher in torch": work.teacher, "teacher in int8": args.out / "teacher"}
    directories |= {name: Path(model) for name, _, model in (pair.partition("=") for pair in args.also)}
    directories["early-exit"] = export_with_exit_rule(work.student, args.out / "early-exit")
    directories |= {name: args.out / name for name in STUDENTS}
    for name, rule in {"never exiting": {"patience": 6}, "patience alone": {"exit_probability": 0}}.items():
        directories[f"early-exit, {name}"] = export_with_exit_rule(work.student, args.out / name, **rule)
    examples, texts = list(read_examples(args.test)), read_distinct_texts(args.test, 300)
    times = measure_latencies(list(directories.values()), texts)
    print("| Model | Sentence | Domain | Intent | Slot F1 | MB | ms | Times the teacher | Mean exit |")
    print("|---" + "|--:" * 8 + "|")
    points = {}
    for (name, directory), seconds in zip(directories.items(), times, strict=True):
        scores = score(examples, augnlu.load(directory).predict(example.text for example in examples))
        figures = [scores.sentence_accuracy, scores.domain_accuracy, scores.intent_accuracy, scores.slot_f1]
        cells = [f"{figure:.1f}" for figure in (*figures, measure_megabytes(directory))]
        cells += [f"{1e3 * seconds:.2f}", f"{times[0] / seconds:.1f}", format_mean_exit(directory, texts)]
        print(f"| {name} |", " | ".join(cells), "|")
        points[name] = 1e3 * seconds, scores.sentence_accuracy
    plot_accuracy(points, args.out / "accuracy-latency.svg")


if __name__ == "__main__":
    main()
