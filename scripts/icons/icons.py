"""The labelled shapes that `label.mjs` wrote, and how names given to them are scored."""

import json
from pathlib import Path

import numpy as np

from features import grids_of

MODULE = Path(__file__).parent / "../../runtime/matching/src/icons"


class Icons:
    """The icons of one use: "fit", "tune" or "test". "other" is the last class."""

    def __init__(self, path: str, use: str) -> None:
        data = json.loads(Path(path).read_text())
        self.classes: list[str] = data["classes"] + ["other"]
        self.other = len(self.classes) - 1
        self.rows: list[dict] = [icon for icon in data["icons"] if icon["use"] == use and icon["shape"]]
        self.grids = grids_of([icon["shape"] for icon in self.rows])
        self.labels = np.array([self.classes.index(icon["label"]) for icon in self.rows])
        self.fair = np.zeros((len(self.rows), len(self.classes)), bool)
        for at, icon in enumerate(self.rows):
            self.fair[at, [self.classes.index(name) for name in [icon["label"], *icon["kin"]]]] = True

    def answers(self, chances: np.ndarray, threshold: float) -> np.ndarray:
        return np.where(chances.max(axis=1) >= threshold, chances.argmax(axis=1), self.other)

    def score(self, answers: np.ndarray, among: np.ndarray | bool = True) -> dict[str, float]:
        """A kin's name is neither right nor wrong for `precision`, and wrong for `strict`."""
        named = (answers != self.other) & among
        right = int((named & (answers == self.labels)).sum())
        wrong = int((named & ~self.fair[np.arange(len(answers)), answers]).sum())
        wanted = int(((self.labels != self.other) & among).sum())
        return {
            "right": right,
            "wrong": wrong,
            "kin": int(named.sum()) - right - wrong,
            "with a class": wanted,
            "precision": right / max(right + wrong, 1),
            "strict": right / max(int(named.sum()), 1),
            "recall": right / max(wanted, 1),
        }
