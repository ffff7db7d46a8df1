"""Makes more drawings from the ones there are, by mirroring, turning and warping them."""

import numpy as np

from features import CELLS

# What each class becomes in a mirror, or after a quarter turn clockwise.
MIRROR_PAIRS = [
    ("arrow-left", "arrow-right"),
    ("chevron-left", "chevron-right"),
    ("first-page", "last-page"),
    ("undo", "redo"),
]
MIRROR_SAME = """close trash gear search plus minus dots menu refresh copy download upload filter sort arrow-up arrow-down
chevron-up chevron-down sun moon warning bell user home star heart eye eye-off lock calendar clock mail link print pause
stop file paperclip cart chat bookmark tag grid columns sliders microphone camera image thumb-up thumb-down zoom-in
zoom-out archive pin drag fullscreen pencil other""".split()
TURN_CYCLES = [[f"{kind}-{way}" for way in ("up", "right", "down", "left")] for kind in ("arrow", "chevron")]
TURN_SAME = "close gear plus dots refresh sun link paperclip sliders drag fullscreen grid".split()


def mirror_table(classes: list[str]) -> dict[int, int]:
    pairs = MIRROR_PAIRS + [(b, a) for a, b in MIRROR_PAIRS] + [(name, name) for name in MIRROR_SAME]
    return {classes.index(a): classes.index(b) for a, b in pairs}


def turn_table(classes: list[str]) -> dict[int, int]:
    pairs = [(cycle[at], cycle[(at + 1) % 4]) for cycle in TURN_CYCLES for at in range(4)]
    return {classes.index(a): classes.index(b) for a, b in pairs + [(name, name) for name in TURN_SAME]}


def relabel(labels: np.ndarray, fair: np.ndarray, table: dict[int, int], chosen: np.ndarray) -> None:
    """Gives the chosen rows the classes that the table makes of theirs."""
    becomes = np.array([table.get(label, label) for label in range(fair.shape[1])])
    labels[chosen] = becomes[labels[chosen]]
    fair[chosen] = fair[chosen][:, np.argsort(becomes)]


def resampling(count: int, random: np.random.Generator) -> np.ndarray:
    """Matrices that each move the inside of a side by up to about a cell, and its ends hardly at all."""
    place = (np.arange(CELLS) + 0.5) / CELLS
    waves = np.stack([np.sin(np.pi * place), np.sin(2 * np.pi * place), 2 * place - 1])
    source = np.arange(CELLS) + (random.normal(size=(count, 3)) * [0.45, 0.35, 0.15]) @ waves
    return np.maximum(0, 1 - np.abs(source[:, :, None] - np.arange(CELLS))).astype(np.float32)


class Variety:
    def __init__(self, classes: list[str], random: np.random.Generator) -> None:
        self.mirror, self.turn, self.random = mirror_table(classes), turn_table(classes), random
        self.warps = resampling(4096, random)

    def vary(self, grids: np.ndarray, labels: np.ndarray, fair: np.ndarray) -> np.ndarray:
        """The varied grids. All three arguments are changed in place."""
        count, random = len(grids), self.random
        chosen = np.isin(labels, list(self.mirror)) & (random.random(count) < 0.3)
        grids[chosen] = grids[chosen, :, ::-1]
        relabel(labels, fair, self.mirror, chosen)
        chosen = np.isin(labels, list(self.turn)) & (random.random(count) < 0.3)
        grids[chosen] = np.rot90(grids[chosen], -1, (1, 2))
        relabel(labels, fair, self.turn, chosen)
        down, across = self.warps[random.integers(len(self.warps), size=(2, count))]
        warped = down @ grids @ across.transpose(0, 2, 1)
        # Warping blurs, so the contrast is raised again, about a level that makes strokes thinner or thicker.
        pivot = random.uniform(0.15, 0.7, (count, 1, 1)).astype(np.float32)
        warped = np.round(3 * np.clip((warped - pivot) * 1.35 + pivot, 0, 1)) / 3
        return np.where(random.random((count, 1, 1)) < 0.75, warped, grids)
