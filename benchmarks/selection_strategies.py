"""Test errors at equal numbers of labels: random choice, the paper's selection, active learning.

All three start from one ReaxFF run of methane and O2, and label by GFN2-xTB. Active learning takes
half of its labels by the paper's selection, and the rest in two rounds. Each set then trains the
same model from scratch. The test clusters come from a separate burn with the shipped model.
Results are kept in the directory, so the same command resumes.
"""

import argparse
from pathlib import Path

import numpy as np

import firedamp
from firedamp.dataset.labels import read_labels
from firedamp.potential.model import load_model
from firedamp.training.metrics import compute_accuracy

MIXTURE, TEMPERATURE, STEPS = "15 CH4 + 30 O2", 4000, 3000
CAMPAIGN = """
seed = {seed}
workers = 1
system = {{ mixture = "{mixture}", temperature = {temperature} }}
sampling = {{ trajectories = "reaxff.dump" }}
selection = {{ labels = {half} }}
labelling = {{ backend = "xtb" }}
training = {{ steps = 1000, retraining_steps = 500 }}
exploration = {{ labels = {quarter}, time = "30ps", crowded = 0, agreement = 0 }}
check = {{ labels = 0 }}
budget = {{ labels = {labels}, rounds = 3 }}
"""


def run_unless_exists(function, source, output_path: Path, **options) -> Path:
    if not output_path.exists():
        function(source, out=output_path, **options)
    return output_path


def select_and_label(trajectory: Path, output_path: Path, **options) -> Path:
    clusters = run_unless_exists(
        firedamp.select, trajectory, output_path.with_suffix(".xyz"), max_atoms=10, **options
    )
    return firedamp.label(clusters, out=output_path, backend="xtb", workers=1).path


def build_training_set(strategy: str, label_count: int, seed: int, directory: Path) -> list[Path]:
    name = directory / f"{strategy}-{label_count}-{seed}"
    sizes = {"labels": label_count, "half": label_count // 2, "quarter": label_count // 4}
    if strategy == "active":
        text = CAMPAIGN.format(seed=seed, mixture=MIXTURE, temperature=TEMPERATURE, **sizes)
        name.with_suffix(".toml").write_text(text)
        firedamp.learn(name.with_suffix(".toml"))
        return sorted(name.glob("round-*/labels.extxyz"))
    dump, output_path = directory / "reaxff.dump", name.with_suffix(".extxyz")
    if strategy == "random":
        return [
            select_and_label(dump, output_path, method="random", per_class=label_count, seed=seed)
        ]
    (directory / "classes.xyz").unlink(missing_ok=True)
    candidate_counts = firedamp.select(
        dump, out=directory / "classes.xyz", max_atoms=10, per_class=1
    ).candidates
    class_sizes = np.array(list(candidate_counts.values()))
    per_class = next(k for k in range(label_count) if class_sizes.clip(max=k).sum() >= label_count)
    return [select_and_label(dump, output_path, per_class=per_class, seed=seed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--labels", type=int, default=1200)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    directory, md_options = options.directory, {"temperature": TEMPERATURE, "save_every": "20fs"}
    run_unless_exists(
        firedamp.sample,
        MIXTURE,
        directory / "reaxff.dump",
        time="30ps",
        timestep="0.25fs",
        **md_options,
    )
    run = run_unless_exists(
        firedamp.burn,
        "30 CH4 + 60 O2",
        directory / "test",
        time="80ps",
        seed=99,
        threads=1,
        **md_options,
    )
    test_sets = [
        read_labels(
            [select_and_label(run, directory / "typical.extxyz", method="random", per_class=2000)]
        ),
        read_labels([select_and_label(run, directory / "by-class.extxyz", per_class=40)]),
    ]
    print("Force errors in eV/Å: MAE and RMSE on typical clusters, then on clusters by class")
    for seed in range(1, options.seeds + 1):
        for strategy in "random", "classes", "active":
            data = build_training_set(strategy, options.labels, seed, directory)
            output_path = directory / f"{strategy}-{options.labels}-{seed}.npz"
            model = load_model(
                run_unless_exists(
                    firedamp.train, data, output_path, steps=STEPS, validation=0, seed=seed
                )
            )
            errors = [compute_accuracy(model, labels).force for labels in test_sets]
            cells = " | ".join(f"{error.mae:.3f} | {error.rmse:.3f}" for error in errors)
            print(f"| {strategy} | {seed} | {len(read_labels(data))} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
