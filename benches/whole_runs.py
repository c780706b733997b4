"""Whole runs: against aeon, on two threads, and at ten times the usual size."""

import re
import subprocess
from collections.abc import Iterator

import numpy as np
import pandas as pd
from distances import in_aeon
from harness import BINARY, KH2017, SCRATCH, curvestack, figure, kh2017_curves, show

SEMI_METRICS = """
[[semi_metrics]]
derivatives = [0, 1, 2]
use = ["l1", "l2", "l3", "l4", "dcor", "dtw", "frechet_discrete", "hausdorff", "levenshtein", "hamming", "aitchison",
       "mean", "max", "min", "range", "max_x", "max_y", "min_x", "min_y", "range_x", "range_y",
       "measure.x_flips", "measure.y_flips", "measure.flips", "measure.total_distance", "measure.hovers",
       "measure.hover_time", "measure.response_time", "measure.initiation_time", "measure.samples",
       "measure.max_velocity", "measure.max_acceleration"]
"""
TREES = """
[[super_learner]]
kind = "forest"
trees = 100
[[super_learner]]
kind = "boosting"
trees = 300
"""


def on_kh2017() -> None:
    def rows() -> Iterator[list[object]]:
        seconds, some = in_aeon("dtw")(kh2017_curves()[:300])
        aeon = 3 * seconds / len(some) * 1140 * 1139 / 2
        for name, spec in [("74 kNCD learners and the linear ensemble", SEMI_METRICS), ("the same with a forest and boosting", SEMI_METRICS + TREES)]:
            one, two = (curvestack("run", KH2017 + spec, threads=threads).seconds for threads in (1, 2))
            yield [name, one, two, f"{figure(one / two)}×", aeon, f"{figure(aeon / one)}×"]

    header = ["Run", "One thread", "Two threads", "Gain", "aeon, three DTW matrices", "Lead"]
    show("Seconds for KH2017 in 10 × 5 folds, from a cold cache", header, rows())


def at_scale(sizes: tuple[int, ...] = (2500, 10_000)) -> None:
    def rows() -> Iterator[list[object]]:
        for trials in sizes:
            spec = f"""
                [[dataset]]
                name = "d"
                kind = "pointer"
                simulate = {{ question = "employee-level", respondents = {trials} }}
                keep = {{ question = "employee-level" }}
                label = "condition"
                steps = 26
                [[semi_metrics]]
                preset = "paper"
                [[learner]]
                kind = "kncd"
                """
            run = curvestack("run", spec, threads=2)
            told = subprocess.check_output([BINARY, "check", "spec.toml", "--cache", "empty", "--threads", "2"], cwd=SCRATCH, text=True)
            memory, disk = re.findall(r"about (\S+ \S+)", told)
            per_pair = 1e6 * run.seconds / (trials * (trials - 1) / 2)
            yield [f"{trials:,}", run.seconds, per_pair, f"{figure(run.peak_bytes / 1e6)} MB", memory, f"{figure(run.cache_bytes / 1e9)} GB", disk]

    header = ["Trials", "Seconds", "µs per pair", "Peak memory", "`check` said", "Cache", "`check` said"]
    show("The preset `paper` on simulated trials of 26 steps, two threads", header, rows())


def reading() -> None:
    rows, rng = np.arange(10_000_000), np.random.default_rng(1)
    samples = {"id": rows // 1000, "t": 1_700_000_000_000 + rows * 16, **{axis: rng.integers(2000, size=len(rows)) for axis in "xy"}}
    pd.DataFrame(samples).to_csv(SCRATCH / "long.csv", index=False)
    run = curvestack("features", "[[dataset]]\nname = 'd'\nkind = 'pointer'\nlayout = 'long'\npath = 'long.csv'\nid = 'id'\ntime = 't'\nchannels = ['x', 'y']")
    row = [run.seconds, f"{figure(run.peak_bytes / 1e6)} MB", f"{len(rows) * 3 * 8 // 10**6} MB"]
    show("`features` on 10 million simulated rows in the long layout", ["Seconds", "Peak memory", "Its numbers"], [row])
