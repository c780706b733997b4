"""How often the default's 95% intervals hold the truth, and how often its tests find what is not there.

The truth is the mean score of `selected` over all studies of one design, and 0.5 for an AUC without
an effect. Arguments name the designs to run by their first letters; by default all run.
"""

import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import BINARY, show
from studies import DESIGNS, EFFECTS

STUDIES = 200
SCORES = ("accuracy", "auc", "brier")


def study(design: str, effect: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The intervals and the paired differences of `selected` in one study."""
    rng = np.random.default_rng([zlib.crc32(f"{design} {effect}".encode()), seed])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data.csv").write_text("\n".join(DESIGNS[design].rows(EFFECTS[effect], rng)))
        (folder / "spec.toml").write_text(DESIGNS[design].spec)
        command = [str(BINARY), "run", "spec.toml", "--out", "out", "--cache", "cache", "--threads", "1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        intervals, differences = (pd.read_csv(folder / f"out/d/{table}.csv") for table in ("intervals", "comparisons"))
    return intervals.query("model == 'selected'"), differences.query("model == 'selected'")


def held(intervals: pd.DataFrame, truth: float) -> str:
    return f"{((intervals['low'] <= truth) & (truth <= intervals['high'])).mean():.1%}"


def width(intervals: pd.DataFrame) -> str:
    """The mean width, as a multiple of what the scores' true spread needs."""
    return f"{(intervals['high'] - intervals['low']).mean() / (2 * 1.96 * intervals['value'].std()):.2f}"


def false_differences(differences: pd.DataFrame) -> str:
    """The highest share of p below 0.05 among the pairs of a model to compare with and a score."""
    # On noise, a fitted model truly has a worse Brier score than guessing.
    null = differences.query("p < 0.05 and not (against == 'majority' and score == 'brier' and difference > 0)")
    return f"{max(null.value_counts(['against', 'score']), default=0) / STUDIES:.1%}"


def rows(designs: list[str]) -> Iterator[list[object]]:
    with ProcessPoolExecutor() as pool:
        for design in designs:
            for effect in EFFECTS:
                studies = pool.map(partial(study, design, effect), range(STUDIES))
                intervals, differences = (pd.concat(tables) for tables in zip(*studies, strict=True))
                by_score = {score: intervals[intervals["score"] == score] for score in SCORES}
                means = {score: own["value"].mean() for score, own in by_score.items()}
                truths = means | ({"auc": 0.5} if effect == "none" else {})
                yield [
                    design,
                    effect,
                    f"{means['auc']:.2f}",
                    *(held(by_score[score], truths[score]) for score in SCORES),
                    false_differences(differences) if effect == "none" else "",
                    ", ".join(map(width, by_score.values())) if effect == "strong" else "",
                ]


if __name__ == "__main__":
    chosen = [design for start in sys.argv[1:] or [""] for design in DESIGNS if design.startswith(start)]
    header = ["Design", "Effect", "Mean AUC", "Accuracy", "AUC", "Brier", "False differences", "Widths"]
    show(f"Coverage of 95% intervals in {STUDIES} studies", header, rows(chosen))
