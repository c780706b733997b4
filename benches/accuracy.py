"""The default recipes beside their peers, on the same folds or test file."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.datasets import load_from_ts_file
from harness import DATA, SCRATCH, Array, Run, curvestack, figure, kh2017_curves, pointer_curve, quickest, show, timed
from sets import Set, curve_sets, pointer_sets, unseen_sets
from skfda import FDataGrid
from skfda.ml.classification import KNeighborsClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV


@dataclass
class Split:
    """Curves are cases by channels by steps."""

    train: Array
    labels: Array
    test: Array
    truth: Array


def read(data: Set, test: bool = False) -> tuple[Array, Array, list[str]]:
    """A file's curves, labels and ids. Curves of unequal length are resampled to the longest."""
    path = data.test if test else data.train
    if str(path).endswith(".ts"):
        cases, labels = load_from_ts_file(str(path))
        grid = np.linspace(0, 1, 1 + max(case.shape[1] - 1 for case in load_from_ts_file(str(data.train))[0]))
        even = [[np.interp(grid, np.linspace(0, 1, len(channel)), channel) for channel in case] for case in cases]
        return np.array(even), labels, [str(row + 1) for row in range(len(labels))]
    table = pd.read_csv(path, dtype={"id": str})
    steps = [name for name in table if name.replace(".", "").isdigit()]
    return table[steps].to_numpy(float)[:, None], table[data.label].astype(str).to_numpy(), list(table["id"])


def splits(run: Run, curves: Array, ids: list[str]) -> Iterator[Split]:
    """curvestack's own outer folds."""
    for _, repeat in run.table("predictions").query("model == 'selected'").groupby("seed"):
        rows = repeat.set_index("id").loc[ids]
        labels = rows["truth"].to_numpy(str)
        for fold in rows["fold"].unique():
            held = (rows["fold"] == fold).to_numpy()
            yield Split(curves[~held], labels[~held], curves[held], labels[held])


def minirocket(split: Split) -> MiniRocketClassifier:
    return MiniRocketClassifier(random_state=1).fit(split.train, split.labels)


def neighbours(split: Split) -> Array:
    grid = np.linspace(0, 1, split.train.shape[2])
    train, test = (FDataGrid(curves.transpose(0, 2, 1), grid) for curves in (split.train, split.test))
    folds = int(min(3, np.unique(split.labels, return_counts=True)[1].max()))
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 5, 9, 15]}, cv=folds)
    return np.asarray(search.fit(train, split.labels).predict(test))


def accuracy(predict: Callable[[Split], Array], folds: list[Split]) -> str:
    predict(folds[0])  # Compiles, where the peer does.
    seconds, hits = timed(lambda: [predict(split) == split.truth for split in folds])
    return f"{np.concatenate(hits).mean():.3f} ({figure(seconds)} s)"


def score(run: Run, name: str, model: str = "selected") -> float:
    return float(run.table("scores").set_index("model").loc[model, name])


def compare(data: Set, seeds: int = 1) -> list[object]:
    spec = data.with_test_file() + f"[folds]\nseeds = {list(range(1, seeds + 1))}"
    run, (curves, labels, ids) = quickest(lambda: curvestack("run", spec)), read(data)
    if data.test:
        # Peers lose the same training curves: those of which the test file has a copy.
        kept = ~np.isin(ids, run.table("exclusions")["id"])
        folds = [Split(curves[kept], labels[kept], *read(data, True)[:2])]
    else:
        folds = list(splits(run, curves, ids))
    return [
        data.name,
        "test file" if data.test else "10 folds" + f", {seeds} seeds" * (seeds > 1),
        f"{score(run, 'accuracy'):.3f} ({figure(run.seconds)} s)",
        accuracy(lambda split: minirocket(split).predict(split.test), folds),
        accuracy(neighbours, folds),
    ]


def on_curves(title: str, sets: Iterable[Set]) -> None:
    """Without a test file, one draw of the folds can move a score by a curve or two, so ten follow it."""
    rows = (compare(data, seeds) for data in sets for seeds in ([1] if data.test else [1, 10]))
    show(title, ["Set", "Scored on", "curvestack", "MiniRocket", "scikit-fda kNN"], rows)


def minirocket_auc(folds: list[Split]) -> float:
    models = map(minirocket, folds)
    margins = [m.pipeline_.decision_function(split.test) for m, split in zip(models, folds, strict=True)]
    return float(np.mean([roc_auc_score(split.truth, own) for split, own in zip(folds, margins, strict=True)]))


def on_pointers() -> Iterator[list[object]]:
    for data in pointer_sets():
        table = pd.read_csv(data.train)
        if data.name == "KH2017":
            curves, ids = kh2017_curves(), table["subject_nr"].astype(str) + "/" + table["count_trial"].astype(str)
        else:
            curves = np.array([pointer_curve(*row) for row in table[["t", "x", "y"]].to_numpy()])
            ids = table["participant"].astype(str) + "/" + table["order"].astype(str)
        run = curvestack("run", data.spec, threads=2)
        ours, folds = score(run, "auc"), list(splits(run, curves.transpose(0, 2, 1).copy(), list(ids)))
        minirocket(folds[0])  # Compiles.
        seconds, rocket = timed(lambda: minirocket_auc(folds))  # noqa: B023
        yield [
            data.name,
            f"{ours:.3f} ({figure(run.seconds)} s)",
            f"{score(run, 'auc', 'selected-alone'):.3f}",
            f"{score(run, 'auc', 'measures-only'):.3f}",
            f"{rocket:.3f} ({figure(seconds)} s)",
        ]


def on_shuffled() -> Iterator[list[object]]:
    table, aucs = pd.read_csv(DATA / "fda/tecator.csv"), []
    for seed in range(10):
        table["fat_gt20"] = np.random.default_rng(seed).permutation(table["fat_gt20"])
        table.to_csv(SCRATCH / "shuffled.csv", index=False)
        spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\npath = 'shuffled.csv'\nlayout = 'wide'\nid = 'id'\nlabel = 'fat_gt20'"
        aucs.append(score(curvestack("run", spec, threads=2), "auc"))
    yield ["Tecator", f"{np.mean(aucs):.3f}", f"{np.std(aucs, ddof=1):.3f}"]


PARTS: dict[str, Callable[[], None]] = {
    "curves": lambda: on_curves("Accuracy on development sets", curve_sets()),
    "unseen": lambda: on_curves("Accuracy on unseen sets", unseen_sets()),
    "pointers": lambda: show(
        "AUC on pointer data",
        ["Set", "selected, two threads", "selected-alone", "measures-only", "MiniRocket"],
        on_pointers(),
    ),
    "shuffled": lambda: show("AUC over ten shuffles of the labels", ["Set", "Mean", "SD"], on_shuffled()),
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The number of unique classes")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
