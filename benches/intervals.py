"""How often the 95% intervals hold the truth, on simulated studies.

The truth is the mean score of `selected` over all studies of one design. Participants differ in
their level and in how strongly they react, so their trials are not independent.
"""

import csv
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import BINARY

STUDIES = 200
SPEC = """
[[dataset]]
name = "d"
kind = "curves"
layout = "wide"
path = "data.csv"
label = "class"
participant = "who"
[folds]
outer = 5
inner = 3
[[semi_metrics]]
use = "max"
[[learner]]
kind = "kncd"
"""


def intervals(folder: Path, participants: int, seed: int) -> dict[str, dict[str, str]]:
    """The intervals of `selected` in one study, by score."""
    rng, rows = random.Random(seed), ["who,class,1,2"]
    for who in range(participants):
        level, effect = rng.gauss(0, 0.5), rng.gauss(1, 0.7)
        for trial in range(10):
            value = level + effect * (trial % 2) + rng.gauss(0, 1)
            rows.append(f"p{who},{trial % 2},{value},{value}")
    (folder / "data.csv").write_text("\n".join(rows))
    (folder / "spec.toml").write_text(SPEC)
    command = [str(BINARY), "run", "spec.toml", "--out", "out", "--cache", "cache", "--threads", "1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with (folder / "out/d/intervals.csv").open() as file:
        return {row["score"]: row for row in csv.DictReader(file) if row["model"] == "selected"}


def main() -> None:
    print("| Participants | Accuracy | AUC | Brier |\n|---|---|---|---|")
    for participants in (15, 50):
        with tempfile.TemporaryDirectory() as folder:
            studies = [intervals(Path(folder), participants, seed) for seed in range(STUDIES)]
        shares = []
        for score in ("accuracy", "auc", "brier"):
            rows = [study[score] for study in studies]
            truth = statistics.mean(float(row["value"]) for row in rows)
            held = sum(float(row["low"]) <= truth <= float(row["high"]) for row in rows)
            shares.append(f"{held / STUDIES:.0%}")
        print(f"| {participants} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
