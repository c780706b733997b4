"""What the benchmarks share: running curvestack and R, the real data, and printing tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("CURVESTACK", ROOT / "target/release/curvestack"))
RSCRIPT = ROOT / ".peers/r/bin/Rscript"
DATA = Path(os.environ.get("DATA", ROOT.parent / "shared/data")).resolve()
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)

KH2017 = f"""
[[dataset]]
name = "d"
kind = "pointer"
path = '{DATA / "kh2017/kh2017.csv.gz"}'
layout = "lists"
id = ["subject_nr", "count_trial"]
label = "Condition"
participant = "subject_nr"
time = "timestamps_get_response"
channels = {{ x = "xpos_get_response", y = "ypos_get_response" }}
mirror = {{ x = "negative", y = "positive" }}
align_start = true
"""


@dataclass
class Run:
    """One finished curvestack process."""

    seconds: float
    stages: dict[str, float]
    trees: int
    peak_bytes: int
    cache_bytes: int
    results: Path

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.results / f"{name}.csv", dtype={"id": str, "truth": str, "predicted": str})


def curvestack(command: str, spec: str, *options: str, threads: int = 1) -> Run:
    """Runs a command from a cold cache. Its results stay until the next call."""
    (SCRATCH / "spec.toml").write_text(spec)
    out = SCRATCH / "out"
    subprocess.run(["rm", "-rf", out], check=True)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        arguments = [str(BINARY), command, "spec.toml", "--out", str(out), "--cache", folder, "--threads", str(threads)]
        start = time.perf_counter()
        # A direct child's peak memory would begin at this process's own.
        measured = ["time", "--format=%M", "--output=peak", *arguments, *options]
        status = subprocess.call(measured, cwd=SCRATCH, stdout=log, stderr=log)
        seconds = time.perf_counter() - start
        log.seek(0)
        if status != 0:
            raise RuntimeError(log.read())
        cached = sum(file.stat().st_size for file in Path(folder).glob("*/*"))
    ledger = json.loads((out / "run.json").read_text())
    return Run(
        seconds,
        ledger["seconds"],
        ledger["trees_fitted"],
        int((SCRATCH / "peak").read_text()) * 1024,
        cached,
        out / "d",
    )


def quickest(run: Callable[[], Run]) -> Run:
    """The quickest of up to five runs that fit in about two seconds."""
    runs = [run()]
    while len(runs) < 5 and sum(r.seconds for r in runs) < 2:
        runs.append(run())
    return min(runs, key=lambda r: r.seconds)


def timed(job: Callable[[], T]) -> tuple[float, T]:
    """The seconds that a job takes at best, and its result. Quick jobs are tried up to five times."""
    times: list[float] = []
    while not times or (len(times) < 5 and sum(times) < 1):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_r(peer: str, table: Array, *settings: float) -> tuple[float, Array]:
    """Calls a function of peers.R on a table. Answers with its seconds and its numbers."""
    exchange = SCRATCH / "exchange.bin"
    np.concatenate([table.shape, table.ravel(order="F")]).tofile(exchange)
    subprocess.run([RSCRIPT, ROOT / "benches/peers.R", peer, exchange, *map(str, settings)], check=True)
    answer = np.fromfile(exchange)
    return float(answer[0]), answer[1:]


def pointer_curve(times: str, xs: str, ys: str, upward: bool = False) -> Array:
    """A trial's list cells as 101 steps that start at the origin and end on the left."""
    t, x, y = (np.array(json.loads(cell)) for cell in (times, xs, ys))
    kept = np.append(np.diff(t) > 0, True)
    t, x, y = (values[kept] - values[kept][0] for values in (t, x, y))
    grid = t[-1] * np.arange(101) / 100
    x, y = -x if x[-1] > 0 else x, -y if upward and y[-1] < 0 else y
    return np.column_stack([np.interp(grid, t, x), np.interp(grid, t, y)])


@cache
def kh2017_curves() -> Array:
    """The KH2017 trials as `KH2017` prepares them: trials by steps by channels."""
    table = pd.read_csv(DATA / "kh2017/kh2017.csv.gz")
    cells = table[[f"{name}_get_response" for name in ("timestamps", "xpos", "ypos")]].to_numpy()
    return np.array([pointer_curve(t, x, y, upward=True) for t, x, y in cells])


def as_dataset(curves: Array, labels: Array | None = None, name: str = "curves") -> str:
    """Writes curves as a .ts file, and answers with the [[dataset]] that reads it."""
    ends = [""] * len(curves) if labels is None else [f":{label}" for label in labels]
    rows = (":".join(",".join(map(str, channel.tolist())) for channel in curve.T) for curve in curves)
    classes = "false" if labels is None else " ".join(["true", *map(str, np.unique(labels))])
    header = f"@univariate {str(curves.shape[2] == 1).lower()}\n@equalLength true\n@classLabel {classes}\n@data\n"
    (SCRATCH / f"{name}.ts").write_text(header + "".join(f"{row}{end}\n" for row, end in zip(rows, ends, strict=True)))
    return f"[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'ts'\npath = '{name}.ts'\n"


def figure(value: float) -> str:
    """A number to three significant digits."""
    return f"{float(f'{value:.3g}'):,.10g}"


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (figure(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
