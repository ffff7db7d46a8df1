"""Icons of popular sets that the network names rightly but without confidence. `prototypes.rs` reads them."""

import numpy as np

from features import grids_of
from icons import Icons

# The most levels of ink, over all cells, by which a shape may differ from a prototype. `prototypes.rs` has it too.
NEAR = 12
LEAST_CHANCE = 0.6

# A shape and the index of its class.
Prototype = tuple[str, int]


def distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.round(3 * np.abs(a - b).sum(axis=(-2, -1)))


def choose(icons: Icons, chances: np.ndarray, threshold: float, sets: list[str]) -> list[Prototype]:
    chosen: list[int] = []
    seen = set()
    for at, icon in enumerate(icons.rows):
        # An icon's distorted copies follow it.
        is_copy = (icon["set"], icon["name"]) in seen
        seen.add((icon["set"], icon["name"]))
        # The plain square of "stop" is more often a checkbox.
        if is_copy or icon["set"] not in sets or icon["label"] in ("other", "stop"):
            continue
        is_unsure = LEAST_CHANCE <= chances[at, icons.labels[at]] < threshold
        if is_unsure and not (distance(icons.grids[chosen], icons.grids[at]) <= NEAR / 3).any():
            chosen.append(at)
    return [(icons.rows[at]["shape"], int(icons.labels[at])) for at in chosen]


def answers(icons: Icons, chances: np.ndarray, threshold: float, prototypes: list[Prototype]) -> np.ndarray:
    """What `recognise` says of each icon."""
    given, guesses = icons.answers(chances, threshold), chances.argmax(axis=1)
    for shape, label in prototypes:
        rows = np.flatnonzero(guesses == label)
        given[rows[distance(icons.grids[rows], grids_of([shape])) <= NEAR]] = label
    return given
