"""Whole runs: against aeon, on two threads, and at ten times the usual size."""

import re
import subprocess
from collections.abc import Iterator

import numpy as np
import pandas as pd
from distances import in_aeon
from harness import BINARY, DATA, KH2017, ROOT, SCRATCH, curvestack, figure, kh2017_curves, show, timed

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
        for name, spec in [
            ("74 kNCD learners and the linear ensemble", SEMI_METRICS),
            ("the same with a forest and boosting", SEMI_METRICS + TREES),
        ]:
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
            told = subprocess.check_output(
                [BINARY, "check", "spec.toml", "--cache", "empty", "--threads", "2"], cwd=SCRATCH, text=True
            )
            memory, disk = re.findall(r"about (\S+ \S+)", told)
            per_pair = 1e6 * run.seconds / (trials * (trials - 1) / 2)
            yield [
                f"{trials:,}",
                run.seconds,
                per_pair,
                f"{figure(run.peak_bytes / 1e6)} MB",
                memory,
                f"{figure(run.cache_bytes / 1e9)} GB",
                disk,
                f"{figure((run.results.parent / 'report.html').stat().st_size / 1e6)} MB",
            ]

    header = ["Trials", "Seconds", "µs per pair", "Peak memory", "`check` said", "Cache", "`check` said", "Report"]
    show("The preset `paper` on simulated trials of 26 steps, two threads", header, rows())


def survey() -> None:
    """Each respondent visits 60 items in 3,000 events."""

    def rows() -> Iterator[list[object]]:
        event, rng = np.arange(3000), np.random.default_rng(1)
        kinds, items = np.where(event % 50 == 49, "press", "move"), event // 50
        paths = [
            zip(
                kinds,
                event * 16,
                *rng.integers(-6, 8, size=(2, 3000)).cumsum(axis=1),
                items,
                event // 10 % 5,
                strict=True,
            )
            for _ in range(20)
        ]
        logs = ["".join(f"@,{','.join(map(str, row))}\n" for row in path) for path in paths]
        for respondents in (100, 10_000):
            with (SCRATCH / "events.csv").open("w") as file:
                file.write("participant,type,t,x,y,item,option\n")
                file.writelines(logs[who % 20].replace("@", f"p{who}") for who in range(respondents))
            spec = "[[dataset]]\nname = 'd'\nkind = 'survey'\nlayout = 'long'\npath = 'events.csv'\ntime = 't'\nchannels = ['x', 'y']\noptions = 5"
            run = curvestack("features", spec)
            yield [
                f"{respondents:,}",
                run.seconds,
                respondents * 3000 / run.seconds / 1e6,
                f"{figure(run.peak_bytes / 1e6)} MB",
            ]

    show(
        "`features` on simulated survey logs, one thread",
        ["Respondents", "Seconds", "Million events a second", "Peak memory"],
        rows(),
    )


def predicting() -> None:
    (SCRATCH / "spec.toml").write_text(KH2017)
    pd.read_csv(DATA / "kh2017/kh2017.csv.gz")[:1].to_csv(SCRATCH / "new.csv", index=False)
    subprocess.run(
        [BINARY, "train", "spec.toml", "--model", "model", "--cache", "cache"],
        cwd=SCRATCH,
        check=True,
        capture_output=True,
    )
    example, one_thread = ROOT / "target/release/examples/score_one_trial", {"RAYON_NUM_THREADS": "1"}
    loaded = float(subprocess.check_output([example, "model", "new.csv"], cwd=SCRATCH, env=one_thread))
    whole, _ = timed(
        lambda: subprocess.check_output([BINARY, "predict", "model", "new.csv", "--threads", "1"], cwd=SCRATCH)
    )
    show(
        "Milliseconds to score one trial with a default KH2017 model, one thread",
        ["Once loaded", "`predict`, loading included"],
        [[loaded, 1000 * whole]],
    )


def reading() -> None:
    rows, rng = np.arange(10_000_000), np.random.default_rng(1)
    samples = {
        "id": rows // 1000,
        "t": 1_700_000_000_000 + rows * 16,
        **{axis: rng.integers(2000, size=len(rows)) for axis in "xy"},
    }
    pd.DataFrame(samples).to_csv(SCRATCH / "long.csv", index=False)
    run = curvestack(
        "features",
        "[[dataset]]\nname = 'd'\nkind = 'pointer'\nlayout = 'long'\npath = 'long.csv'\nid = 'id'\ntime = 't'\nchannels = ['x', 'y']",
    )
    row = [run.seconds, f"{figure(run.peak_bytes / 1e6)} MB", f"{len(rows) * 3 * 8 // 10**6} MB"]
    show("`features` on 10 million simulated rows in the long layout", ["Seconds", "Peak memory", "Its numbers"], [row])
