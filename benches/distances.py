"""Distance matrices beside their peers. Slow peers compute the first rows only."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import aeon.distances
import curvesimilarities
import dcor
import numpy as np
from dtaidistance import dtw_ndim
from fdasrsf.curve_functions import elastic_distance_curve
from harness import KH2017, Array, Run, as_dataset, curvestack, figure, in_r, kh2017_curves, quickest, show, timed
from rapidfuzz import distance, process
from scipy.spatial.distance import directed_hausdorff, pdist, squareform

CUTS = {"x": [-400.5, -100.5, 100.5], "y": [200.5, 600.5]}
AREAS = f"areas = {{ x = {CUTS['x']}, y = {CUTS['y']} }}\n"


@dataclass
class Peer:
    name: str
    # The curves of 101 steps that it gets through in about a second.
    curves: int
    # Answers with the seconds, and with the distances in SciPy's condensed order.
    measure: Callable[[Array], tuple[float, Array]]
    same_definition: bool = True


def in_python(matrix: Callable[[Array], Array]) -> Callable[[Array], tuple[float, Array]]:
    def measure(curves: Array) -> tuple[float, Array]:
        matrix(curves[:2, :8].copy())  # Compiles, where the peer does.
        return timed(lambda: matrix(curves))

    return measure


def pairwise(function: Callable[[Array, Array], float]) -> Callable[[Array], tuple[float, Array]]:
    return in_python(lambda curves: np.array([function(a, b) for a, b in combinations(curves, 2)]))


def from_r(name: str) -> Callable[[Array], tuple[float, Array]]:
    return lambda curves: in_r(name, curves.reshape(len(curves), -1), curves.shape[2])


def in_aeon(name: str, **settings: float) -> Callable[[Array], tuple[float, Array]]:
    function = getattr(aeon.distances, f"{name}_pairwise_distance")
    return in_python(lambda curves: squareform(function(curves.transpose(0, 2, 1).copy(), **settings), checks=False))


def in_dtaidistance(window: float = 1) -> Callable[[Array], tuple[float, Array]]:
    def matrix(curves: Array) -> Array:
        steps = 1 + int(window * curves.shape[1])
        return np.asarray(dtw_ndim.distance_matrix_fast(curves, window=steps, compact=True, parallel=False))

    return in_python(matrix)


def levenshtein(curves: Array) -> tuple[float, Array]:
    areas = np.digitize(curves[..., 0], CUTS["x"]) * 3 + np.digitize(curves[..., 1], CUTS["y"])
    strings = ["".join(chr(65 + area) for area in row) for row in areas]
    seconds, square = timed(lambda: process.cdist(strings, strings, scorer=distance.Levenshtein.distance))
    return seconds, squareform(square)


def square_root_velocity(a: Array, b: Array) -> float:
    return float(elastic_distance_curve(a.T.copy(), b.T.copy(), rotation=False)[0])


def minkowski(metric: str) -> Peer:
    return Peer("SciPy", 3000, in_python(lambda curves: pdist(curves.reshape(len(curves), -1), metric)))


PEERS = {
    "dtw": [
        Peer("aeon", 200, in_aeon("dtw"), same_definition=False),
        Peer("dtaidistance", 200, in_dtaidistance(), same_definition=False),
        Peer("parallelDist", 200, from_r("parallelDist")),
    ],
    "dtw in a window": [
        Peer("aeon", 200, in_aeon("dtw", window=0.1), same_definition=False),
        Peer("dtaidistance", 400, in_dtaidistance(window=0.1), same_definition=False),
    ],
    "hausdorff": [
        Peer("SciPy", 80, pairwise(lambda a, b: max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0])))
    ],
    "dcor": [
        Peer("dcor", 50, pairwise(lambda a, b: 1 - dcor.distance_correlation(a, b))),
        Peer("energy", 70, from_r("energy")),
    ],
    "frechet": [Peer("curvesimilarities", 12, pairwise(lambda a, b: curvesimilarities.fd(a, b)))],
    "adtw": [Peer("aeon", 150, in_aeon("adtw"), same_definition=False)],
    "msm": [Peer("aeon", 80, in_aeon("msm"), same_definition=False)],
    "twe": [Peer("aeon", 60, in_aeon("twe"), same_definition=False)],
    "srv": [Peer("fdasrsf", 5, pairwise(square_root_velocity), same_definition=False)],
    "l1": [minkowski("cityblock")],
    "l2": [minkowski("euclidean")],
    "levenshtein": [Peer("RapidFuzz", 3000, levenshtein)],
}
# Reading the file would swamp these, so only their stage is timed.
QUICK = {"l1", "l2", "levenshtein"}
# The keys of the set, where they are more than its name.
KEYS = {"dtw in a window": "use = 'dtw'\nwindow = 0.1"}
SHAPED = [metric for metric in PEERS if metric != "srv"]


def run_metric(dataset: str, metric: str, *options: str, threads: int = 1) -> Run:
    spec = f"{dataset}[[semi_metrics]]\n" + KEYS.get(metric, f"use = '{metric}'")
    return quickest(lambda: curvestack("distances", spec, *options, threads=threads))


def against_peers(dataset: str, curves: Array, metric: str, whole: bool) -> tuple[float, dict[str, float]]:
    """Microseconds per pair: curvestack's, and each peer's, whose values are checked where they can be."""
    run = run_metric(dataset, metric)
    ours = np.load(next(run.results.glob("*.npy")), mmap_mode="r")
    peers = {}
    for peer in PEERS[metric]:
        count = peer.curves if metric in QUICK else max(2, peer.curves * 101 // curves.shape[1])
        seconds, values = peer.measure(curves[:count])
        peers[peer.name] = 1e6 * seconds / len(values)
        if peer.same_definition:
            np.testing.assert_allclose(
                squareform(ours[:count, :count]), values, atol=2e-5 * max(values), err_msg=metric
            )
    pairs = len(curves) * (len(curves) - 1) / 2
    return 1e6 * (run.seconds if whole else run.stages["distances"]) / pairs, peers


def on_kh2017() -> None:
    def rows() -> Iterator[list[object]]:
        dataset, curves = KH2017 + AREAS, kh2017_curves()
        pairs = len(curves) * (len(curves) - 1) / 2
        for metric in SHAPED:
            ours, peers = against_peers(dataset, curves, metric, whole=metric not in QUICK)
            others = [run_metric(dataset, metric, "--simd", "avx2"), run_metric(dataset, metric, threads=2)]
            avx2, two = (1e6 * (r.stages["distances"] if metric in QUICK else r.seconds) / pairs for r in others)
            listed = ", ".join(f"{name} {figure(time)}" for name, time in peers.items())
            yield [metric, ours, avx2, two, listed, f"{figure(min(peers.values()) / ours)}×"]

    header = ["Distance", "curvestack", "on AVX2", "two threads", "Peers", "Lead on the fastest"]
    show("Microseconds per pair of KH2017 trials", header, rows())


def random_walks(count: int, steps: int, channels: int) -> Array:
    return np.random.default_rng(1).normal(scale=30, size=(count, steps, channels)).cumsum(axis=1).round(2)


def on_other_shapes() -> None:
    def lead(dataset: str, curves: Array, metric: str) -> str:
        # Over many curves, the slowest kernels would take minutes and show nothing new.
        if (metric == "levenshtein" and curves.shape[2] != 2) or (len(curves) > 5000 and metric not in QUICK):
            return ""
        ours, peers = against_peers(dataset + (AREAS if metric == "levenshtein" else ""), curves, metric, whole=False)
        return f"{figure(min(peers.values()) / ours)}×"

    def rows() -> Iterator[list[object]]:
        for shape in [
            (400, 101, 2),
            (1000, 30, 2),
            (64, 1000, 2),
            (400, 101, 1),
            (400, 101, 3),
            (250, 101, 12),
            (50, 101, 2),
            (10_000, 30, 2),
        ]:
            curves = random_walks(*shape)
            dataset = as_dataset(curves)
            yield [" × ".join(map(str, shape)), *(lead(dataset, curves, metric) for metric in SHAPED)]

    header = ["Curves × steps × channels", *SHAPED]
    show("Lead of the distance stage on the fastest peer, on simulated random walks", header, rows())


def srv() -> None:
    """fdasrsf fails on curves that stand still, as those of KH2017 do."""
    curves = random_walks(128, 101, 2)
    ours, peers = against_peers(as_dataset(curves), curves, "srv", whole=False)
    row = [ours, peers["fdasrsf"], f"{figure(peers['fdasrsf'] / ours)}×"]
    show("Microseconds per pair for `srv`, on simulated random walks", ["curvestack", "fdasrsf", "Lead"], [row])
