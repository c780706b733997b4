"""Forests and boosting beside their peers: time per tree, and log loss."""

from collections.abc import Iterator
from functools import cache

import lightgbm
import numpy as np
import pandas as pd
from harness import DATA, KH2017, SCRATCH, Array, Run, curvestack, figure, in_r, show, timed
from sklearn import datasets
from sklearn.metrics import log_loss

SPLITS, SHRINKAGE = 4, 0.01


def table_of(features: Array, labels: Array, training: int) -> Array:
    """The class, whether the row is for training, and the features; in a fixed random order."""
    order = np.random.default_rng(1).permutation(len(labels))
    return np.c_[np.unique(labels, return_inverse=True)[1][order], np.arange(len(labels)) < training, features[order]]


def run_trees(table: Array, settings: str, *options: str, inner: int = 5, threads: int = 1) -> Run:
    """Runs a measures-only model whose covariates are the table's features."""
    names = [f"f{chr(97 + at // 26)}{chr(97 + at % 26)}" for at in range(table.shape[1] - 2)]
    frame = pd.DataFrame(table[:, 2:], columns=names).assign(
        label=[f"c{int(c):02}" for c in table[:, 0]], **{"1": 0, "2": 0}
    )
    frame[table[:, 1] == 1].to_csv(SCRATCH / "train.csv", index=False)
    frame[table[:, 1] == 0].to_csv(SCRATCH / "test.csv", index=False)
    spec = f"""
        [[dataset]]
        name = "d"
        kind = "curves"
        layout = "wide"
        path = "train.csv"
        test_path = "test.csv"
        label = "label"
        covariates = {names}
        [[semi_metrics]]
        use = "max"
        [folds]
        inner = {inner}
        # With one member this fits nothing. It keeps out the default ensembles, which would be timed too.
        [[super_learner]]
        kind = "linear"
        measures = "semi_metrics"
        [[super_learner]]
        name = "trees"
        measures = "only"
        measure_set = []
        {settings}"""
    return curvestack("run", spec, *options, threads=threads)


def forest(trees: int, features: int) -> str:
    return f"kind = 'forest'\ntrees = {trees}\nfeatures_per_split = {features}"


def boosting(trees: int) -> str:
    return f"kind = 'boosting'\ntrees = {trees}\nsplits = {SPLITS}\nshrinkage = {SHRINKAGE}"


def per_tree(run: Run) -> float:
    return 1e6 * run.stages["ensembles"] / run.trees


def in_lightgbm(table: Array, rounds: int) -> float:
    rows, classes = table[table[:, 1] == 1], int(table[:, 0].max()) + 1
    settings = {
        **({"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}),
        "num_leaves": SPLITS + 1,
        "learning_rate": SHRINKAGE,
        "min_data_in_leaf": 10,
        "bagging_fraction": 0.5,
        "bagging_freq": 1,
        "max_bin": int(np.clip(len(rows) // 12, 32, 128)),
        "num_threads": 1,
        "verbose": -1,
    }
    return timed(lambda: lightgbm.train(settings, lightgbm.Dataset(rows[:, 2:], rows[:, 0]), rounds))[0]


def compare(
    features: Array, labels: Array, rows: int, effort: int
) -> Iterator[tuple[str, str, Array, dict[str, float]]]:
    """For each kind of tree: its name, our settings and table, and the peers' microseconds per tree.

    Ours learns from `rows` rows in each of five inner folds, and from all five once more.
    """
    ours, theirs = (table_of(features, labels, training) for training in (rows * 5 // 4, rows))
    tried, classes = int(np.sqrt(features.shape[1])), len(np.unique(labels))
    forests = {name: 1e6 * in_r(name, theirs, effort, tried)[0] / effort for name in ("ranger", "randomForest")}
    yield "Forest", forest(effort, tried), ours, forests
    per_round = 1 if classes == 2 else classes
    rounds = effort // per_round
    seconds = {"LightGBM": in_lightgbm(theirs, rounds), "gbm": in_r("gbm", theirs, rounds, SPLITS, SHRINKAGE)[0]}
    yield (
        "Boosting",
        boosting(rounds),
        ours,
        {name: 1e6 * time / (rounds * per_round) for name, time in seconds.items()},
    )


@cache
def kh2017_stack() -> tuple[Array, Array]:
    """What a super-learner sees: eight weak learners' out-of-fold probabilities, and the labels."""
    metrics = (
        "use = ['l1', 'l2', 'dtw', 'hausdorff', 'max_x', 'mean', 'measure.total_distance', 'measure.response_time']"
    )
    rows = curvestack("run", f"{KH2017}[[semi_metrics]]\n{metrics}", threads=2).table("predictions")
    wide = rows[rows.model.str.contains(r"\.")].pivot(index=["id", "truth"], columns="model", values="p_Atypical")
    return wide.to_numpy(), wide.index.get_level_values("truth").to_numpy()


def on_kh2017() -> None:
    def rows() -> Iterator[list[object]]:
        for name, settings, table, peers in compare(*kh2017_stack(), rows=445, effort=3000):
            ours, avx2 = (
                min(per_tree(run_trees(table, settings, *options)) for _ in range(3))
                for options in ([], ["--simd", "avx2"])
            )
            listed = ", ".join(f"{peer} {figure(time)}" for peer, time in peers.items())
            yield [name, ours, avx2, listed, f"{figure(min(peers.values()) / ours)}×"]

    header = ["Trees", "curvestack", "on AVX2", "Peers", "Lead on the fastest"]
    show("Microseconds per tree on 445 KH2017 trials and 8 stacked features", header, rows())


def on_other_shapes() -> None:
    def rows() -> Iterator[list[object]]:
        rng = np.random.default_rng(1)
        for count, width, classes in [(445, 2, 2), (445, 80, 2), (445, 8, 15), (445, 80, 15), (50, 8, 2), (8000, 8, 2)]:
            labels = rng.integers(classes, size=2 * count)
            features = rng.normal(size=(2 * count, width)) + rng.normal(scale=0.4, size=(classes, width))[labels]
            kept = count * 5 // 4 + 20
            compared = compare(
                features[:kept],
                labels[:kept].astype(float),
                count,
                effort=min(3000, 4_000_000 // (count * width) + 100),
            )
            leads = (
                min(peers.values()) / per_tree(run_trees(table, settings)) for _, settings, table, peers in compared
            )
            yield [f"{count} × {width} × {classes}", *(f"{figure(lead)}×" for lead in leads)]

    show(
        "Lead per tree on the fastest peer, on simulated features",
        ["Rows × features × classes", "Forest", "Boosting"],
        rows(),
    )


def real_sets() -> Iterator[tuple[str, Array, Array]]:
    yield "KH2017, stacked", *kh2017_stack()
    measures = curvestack("features", KH2017).table("measures").drop(columns="id").to_numpy()
    yield "KH2017, measures", measures, pd.read_csv(DATA / "kh2017/kh2017.csv.gz").Condition.to_numpy()
    for name, file, first in [("Tecator", "tecator", 5), ("phoneme", "phoneme_learn", 2)]:
        frame = pd.read_csv(DATA / f"fda/{file}.csv")
        yield name, frame.iloc[:, first:].to_numpy(), frame.iloc[:, 1].to_numpy()
    for name, load in [("breast cancer", datasets.load_breast_cancer), ("digits", datasets.load_digits)]:
        features, labels = load(return_X_y=True)
        yield name, features, labels


def log_losses() -> None:
    def rows() -> Iterator[list[object]]:
        for name, features, labels in real_sets():
            table, tried = table_of(features, labels, len(labels) // 2), int(np.sqrt(features.shape[1]))
            truth, losses = table[table[:, 1] == 0, 0], []
            for settings, peer in [
                (forest(1000, tried), ("ranger", 1000, tried, 1)),
                (boosting(300), ("gbm", 300, SPLITS, SHRINKAGE)),
            ]:
                predictions = run_trees(table, settings, inner=2).table("predictions")
                ours = predictions[predictions.model == "trees"].filter(like="p_").to_numpy()
                theirs = in_r(peer[0], table, *peer[1:])[1].reshape(ours.shape)
                # A forest may give the true class no vote at all, which would cost infinitely.
                losses += [log_loss(truth, 0.999 * p + 0.001 / p.shape[1]) for p in (ours, theirs)]
            yield [name, *(f"{loss:.3f}" for loss in losses)]

    show("Log loss on a held-out half", ["Data", "Forest", "ranger", "Boosting", "gbm"], rows())
