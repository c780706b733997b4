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


def contributions(predictions: pd.DataFrame) -> pd.DataFrame:
    """How far each held-out trial moves each score, scaled so that a score's error is their mean."""
    probabilities = predictions.filter(like="p_").to_numpy()
    is_true = np.eye(probabilities.shape[1])[predictions["truth"]]
    parts = pd.DataFrame(index=predictions.index)
    parts["accuracy"] = (predictions["truth"] == predictions["predicted"]).astype(float)
    parts["auc"] = 0.0
    parts["brier"] = ((probabilities - is_true) ** 2).sum(axis=1)
    for _, fold in predictions.groupby("fold"):
        # DeLong's placement values, for the class 1 against the rest.
        positive, negative = fold.query("truth == 1")["p_1"], fold.query("truth != 1")["p_1"]
        wins = (np.sign(np.subtract.outer(positive.to_numpy(), negative.to_numpy())) + 1) / 2
        if wins.size:
            parts.loc[positive.index, "auc"] = (wins.mean(axis=1) - wins.mean()) * len(fold) / len(positive)
            parts.loc[negative.index, "auc"] = (wins.mean(axis=0) - wins.mean()) * len(fold) / len(negative)
    return parts - parts.mean()


def study(design: str, effect: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The intervals, the paired differences and the trials' contributions of `selected` in one study."""
    rng = np.random.default_rng([zlib.crc32(f"{design} {effect}".encode()), seed])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data.csv").write_text("\n".join(DESIGNS[design].rows(EFFECTS[effect], rng)))
        (folder / "spec.toml").write_text(DESIGNS[design].spec)
        command = [str(BINARY), "run", "spec.toml", "--out", "out", "--cache", "cache", "--threads", "1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        intervals, differences, predictions = (
            pd.read_csv(folder / f"out/d/{table}.csv").query("model == 'selected'")
            for table in ("intervals", "comparisons", "predictions")
        )
        origins = pd.read_csv(folder / "data.csv", usecols=DESIGNS[design].pools)
    parts = contributions(predictions.set_index(predictions["id"] - 1))
    return intervals, differences, parts.join(origins).assign(study=seed)


def held(intervals: pd.DataFrame, truth: float) -> str:
    return f"{((intervals['low'] <= truth) & (truth <= intervals['high'])).mean():.1%}"


def pool_variance(parts: pd.DataFrame, pool: str, score: str) -> float:
    """What a score's variance lacks because all studies draw from the same N people or words: S² / N.

    S² is the variance of their mean contributions, less what is owed to the finite number of studies.
    """
    each = parts.groupby([pool, "study"])[score].mean().groupby(pool)
    return float(max(0, each.mean().var() - (each.var() / each.count()).mean()) / each.ngroups)


def width(intervals: pd.DataFrame, lacking: float = 0) -> str:
    """The mean width, as a multiple of what the scores' true spread needs."""
    spread = np.sqrt(intervals["value"].var() + lacking)
    return f"{(intervals['high'] - intervals['low']).mean() / (2 * 1.96 * spread):.2f}"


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
                intervals, differences, parts = (pd.concat(tables) for tables in zip(*studies, strict=True))
                by_score = {score: intervals[intervals["score"] == score] for score in SCORES}
                means = {score: own["value"].mean() for score, own in by_score.items()}
                truths = means | ({"auc": 0.5} if effect == "none" else {})
                pools = DESIGNS[design].pools
                lacking = [sum(pool_variance(parts, name, score) for name in pools) for score in SCORES]
                yield [
                    design,
                    effect,
                    f"{means['auc']:.2f}",
                    *(held(by_score[score], truths[score]) for score in SCORES),
                    false_differences(differences) if effect == "none" else "",
                    ", ".join(map(width, by_score.values())) if effect == "strong" else "",
                    ", ".join(map(width, by_score.values(), lacking)) if effect == "strong" else "",
                ]


if __name__ == "__main__":
    chosen = [design for start in sys.argv[1:] or [""] for design in DESIGNS if design.startswith(start)]
    widths = ["Widths, same pool", "Widths, new people"]
    header = ["Design", "Effect", "Mean AUC", "Accuracy", "AUC", "Brier", "False differences", *widths]
    show(f"Coverage of 95% intervals in {STUDIES} studies", header, rows(chosen))
