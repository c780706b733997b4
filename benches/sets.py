"""The data sets of the accuracy benchmark, each as a spec that only describes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import aeon.datasets
from harness import DATA, KH2017

BUNDLED = Path(aeon.datasets.__file__).parent / "data"


@dataclass
class Set:
    name: str
    spec: str
    # The file to read for the peers, and the test file, if there is one.
    train: Path
    test: Path | None = None
    label: str = ""

    def with_test_file(self) -> str:
        return self.spec + (f"test_path = '{self.test}'\n" if self.test else "")


def curves(name: str, train: Path, test: Path | None, keys: str, label: str = "") -> Set:
    return Set(name, f"[[dataset]]\nname = 'd'\nkind = 'curves'\npath = '{train}'\n{keys}\n", train, test, label)


def archive(name: str, folder: Path) -> Set:
    return curves(name, folder / f"{name}_TRAIN.ts", folder / f"{name}_TEST.ts", "layout = 'ts'")


def curve_sets() -> Iterator[Set]:
    for name in ["Libras", "RacketSports", "BasicMotions", "JapaneseVowels"]:
        yield archive(name, DATA / "uea")
    for name, train, test, label in [
        ("phoneme", "phoneme_learn", "phoneme_test", "class"),
        ("growth", "growth", None, "sex"),
        ("Tecator", "tecator", None, "fat_gt20"),
    ]:
        keys = f"layout = 'wide'\nid = 'id'\nlabel = '{label}'"
        yield curves(name, DATA / f"fda/{train}.csv", DATA / f"fda/{test}.csv" if test else None, keys, label)
    for name in ["ArrowHead", "GunPoint", "ItalyPowerDemand", "OSULeaf", "PickupGestureWiimoteZ", "ACSF1"]:
        yield archive(name, BUNDLED / name)


def pointer_sets() -> Iterator[Set]:
    yield Set("KH2017", KH2017, DATA / "kh2017/kh2017.csv.gz")
    path = DATA / "size_congruity/trials.csv.gz"
    spec = f"""
        [[dataset]]
        name = "d"
        kind = "pointer"
        path = '{path}'
        layout = "lists"
        id = ["participant", "order"]
        label = "label"
        participant = "participant"
        time = "t"
        channels = ["x", "y"]
        mirror = {{ x = "negative" }}
        align_start = true
        """
    yield Set("size congruity", spec, path)
