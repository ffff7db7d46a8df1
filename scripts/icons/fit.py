"""Fits the network to the labelled shapes named on the command line, and writes the module's data files."""

import struct
import sys

import numpy as np

import network
import prototypes
from features import features_of
from icons import MODULE, Icons
from variety import Variety

PRECISION = 0.975
# The sets that most pages use.
POPULAR = "lucide heroicons heroicons-outline ic material-symbols bi tabler ant-design octicon radix-icons fa".split()


def first_round(icons: Icons) -> bytes:
    random = np.random.default_rng(1)
    variety = Variety(icons.classes, random)
    # Icons of no class come up twice as often, because a wrong name is worse than none.
    pool = np.concatenate([np.arange(len(icons.rows)), np.flatnonzero(icons.labels == icons.other)])
    start = network.untrained(len(icons.classes), random)
    return network.quantise(network.fit(start, icons, pool, variety, epochs=50, top_rate=0.002))


def twins_of(icons: Icons, chances: np.ndarray) -> np.ndarray:
    """Marks icons of no class that are drawn just like one with a class, as "align-justify" is like "menu"."""
    twins = np.zeros(len(icons.rows), bool)
    for label in range(icons.other):
        suspects = np.flatnonzero((icons.labels == icons.other) & (chances[:, label] > 0.25))
        if len(suspects) > 0:
            cosines = edges_of(icons.grids[suspects]) @ edges_of(icons.grids[icons.labels == label]).T
            twins[suspects[cosines.max(axis=1) > 0.94]] = True
    return twins


def edges_of(grids: np.ndarray) -> np.ndarray:
    edges = features_of(grids)[..., :8].reshape(len(grids), -1)
    return edges / np.linalg.norm(edges, axis=1, keepdims=True)


def second_round(icons: Icons, first: bytes) -> bytes:
    """Twins keep the network unsure of the plainest icons, so it goes on without them, and dwells on popular sets."""
    start = network.read(first, len(icons.classes))
    chances = network.chances_of(start, icons.grids)
    own = chances[np.arange(len(chances)), icons.labels]
    is_popular = np.isin([icon["set"] for icon in icons.rows], POPULAR)
    repeats = np.where(icons.labels == icons.other, 3, 1)
    # An icon with a very low chance is more likely mislabelled than hard.
    repeats[is_popular & (icons.labels != icons.other) & (own > 0.3) & (own < 0.95)] = 5
    repeats[twins_of(icons, chances)] = 0
    pool = np.repeat(np.arange(len(repeats)), repeats)
    variety = Variety(icons.classes, np.random.default_rng(2))
    return network.quantise(network.fit(start, icons, pool, variety, epochs=18, top_rate=0.0008))


def threshold_for(icons: Icons, data: bytes) -> float:
    """The lowest chance at which the icons reach the precision."""
    chances = network.chances_of(network.read(data, len(icons.classes)), icons.grids)
    for percent in range(80, 100):
        score = icons.score(icons.answers(chances, percent / 100))
        print(percent / 100, score)
        if score["precision"] >= PRECISION:
            break
    return percent / 100


def write(icons: Icons, data: bytes, threshold: float) -> None:
    (MODULE / "network.bin").write_bytes(data + struct.pack("<f", threshold))
    chances = network.chances_of(network.read(data, len(icons.classes)), icons.grids)
    chosen = prototypes.choose(icons, chances, threshold, POPULAR)
    lines = sorted(f"{icons.classes[label]} {shape}\n" for shape, label in chosen)
    (MODULE / "prototypes.txt").write_text("".join(lines))


if __name__ == "__main__":
    fitting = Icons(sys.argv[1], "fit")
    fitted = second_round(fitting, first_round(fitting))
    write(fitting, fitted, threshold_for(Icons(sys.argv[1], "tune"), fitted))
