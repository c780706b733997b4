"""Small studies with made-up labels, and with a simulated effect or none.

Pointer studies draw their participants and trials from KH2017. An effect delays one class and
bows its paths, more in some participants than in others. `curves` are simulated random walks.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from harness import DATA, Array
from numpy.random import Generator
from numpy.typing import NDArray

Labels = NDArray[np.int_]

# The size of each effect. One unit delays and bows a path by so much.
EFFECTS = {"none": 0.0, "weak": 0.5, "strong": 2.0}
DELAY_MS, BOW_PIXELS = 300, 40
SAMPLING_MS = 10

POINTER = """
[[dataset]]
name = "d"
kind = "pointer"
path = "data.csv"
layout = "lists"
label = "label"
participant = "who"
time = "t"
channels = ["x", "y"]
mirror = { x = "negative", y = "positive" }
align_start = true
"""
CURVES = "[[dataset]]\nname = 'd'\nkind = 'curves'\npath = 'data.csv'\nlayout = 'wide'\nlabel = 'label'\n"


@cache
def participants() -> list[pd.DataFrame]:
    """Each KH2017 participant's trials, in the order of their words."""
    table = pd.read_csv(DATA / "kh2017/kh2017.csv.gz").sort_values("Exemplar")
    for name, column in [("t", "timestamps"), ("x", "xpos"), ("y", "ypos")]:
        table[name] = [np.array(json.loads(cell)) for cell in table[f"{column}_get_response"]]
    return [own for _, own in table.groupby("subject_nr")]


def within(people: int, trials: int, rng: Generator, classes: int = 2) -> Labels:
    return np.array([rng.permutation(trials) % classes for _ in range(people)])


def three_classes(people: int, trials: int, rng: Generator) -> Labels:
    return within(people, trials, rng, classes=3)


def between(people: int, trials: int, rng: Generator) -> Labels:
    return np.repeat(rng.permutation(people)[:, None] % 2, trials, axis=1)


def by_stimulus(people: int, trials: int, rng: Generator) -> Labels:
    return between(trials, people, rng).T


def coin(people: int, trials: int, rng: Generator) -> Labels:
    return rng.integers(2, size=(people, trials))


def tenth(people: int, trials: int, rng: Generator) -> Labels:
    return (rng.random((people, trials)) < 0.1).astype(int)


def hesitant(times: Array, xs: Array, ys: Array, size: float) -> tuple[Array, Array, Array]:
    """A trial that starts later, and bows towards the other answer."""
    waits = max(0, round(size * DELAY_MS / SAMPLING_MS))
    progress = np.clip((ys - ys[0]) / (ys[-1] - ys[0]), 0, 1)
    bowed = xs - np.sign(xs[-1]) * BOW_PIXELS * size * np.sin(np.pi * progress)
    earlier = times[0] - SAMPLING_MS * np.arange(waits, 0, -1)
    return np.append(earlier, times), np.pad(bowed, (waits, 0), "edge"), np.pad(ys, (waits, 0), "edge")


def listed(values: Array) -> str:
    return " ".join(map(str, values.round().astype(int).tolist()))


@dataclass
class Pointers:
    """Real trials of so many participants."""

    labels: Callable[[int, int, Generator], Labels]
    people: int
    trials: int

    @property
    def spec(self) -> str:
        return POINTER + "stimulus = 'word'\n" * (self.labels is by_stimulus)

    @property
    def pools(self) -> list[str]:
        """The columns that name what all studies draw from the same few, and the scores claim to carry over to."""
        return ["person", "word"] if self.labels is by_stimulus else ["person"]

    def rows(self, effect: float, rng: Generator) -> Iterator[str]:
        yield "who,person,word,label,t,x,y"
        labels, everyone = self.labels(self.people, self.trials, rng), participants()
        words = rng.permutation(len(everyone[0]))[: self.trials]
        for who, drawn in enumerate(rng.permutation(len(everyone))[: self.people]):
            reaction = effect * rng.normal(1, 0.3)
            for label, trial in zip(labels[who], everyone[drawn].iloc[words].itertuples(), strict=True):
                samples = hesitant(trial.t, trial.x, trial.y, reaction * label)
                yield ",".join([str(who), str(drawn), trial.Exemplar, str(label), *map(listed, samples)])


@dataclass
class Walks:
    """Simulated random walks, of which one class drifts."""

    curves: int
    steps: int = 50
    spec: str = CURVES
    pools: list[str] = field(default_factory=list)

    def rows(self, effect: float, rng: Generator) -> Iterator[str]:
        yield ",".join(["label", *map(str, range(self.steps))])
        for label in rng.permutation(self.curves) % 2:
            drift = 1.2 * effect * label / np.sqrt(self.steps)
            yield ",".join([str(label), *map(str, rng.normal(drift, 1, self.steps).cumsum().round(4))])


DESIGNS: dict[str, Pointers | Walks] = {
    "within, 8 × 12": Pointers(within, 8, 12),
    "within, 20 × 8": Pointers(within, 20, 8),
    "within, 60 × 18": Pointers(within, 60, 18),
    "between, 12 × 8": Pointers(between, 12, 8),
    "between, 20 × 8": Pointers(between, 20, 8),
    "a class of 10%, 20 × 8": Pointers(tenth, 20, 8),
    "100 simulated random walks": Walks(100),
    "coin flips, 12 × 10": Pointers(coin, 12, 10),
    "three classes, 15 × 9": Pointers(three_classes, 15, 9),
    "by stimulus, 20 × 12": Pointers(by_stimulus, 20, 12),
}
