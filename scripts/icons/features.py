"""Turns shape strings into the network's input. `features.rs` in `runtime/matching/src/icons` must compute the same."""

import numpy as np

CELLS = 16
DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
# Each of 8 by 8 regions has eight directions of edge, then the ink of its four cells.
CHANNELS = 12


def grids_of(shapes: list[str]) -> np.ndarray:
    """The ink of each cell of each shape, from 0 to 1."""
    digits = np.array([[DIGITS.index(digit) for digit in shape] for shape in shapes], np.uint8)
    levels = np.stack([digits >> 4, (digits >> 2) & 3, digits & 3], axis=2).reshape(len(shapes), -1)
    return levels[:, : CELLS * CELLS].reshape(-1, CELLS, CELLS).astype(np.float32) / 3


def pooling() -> np.ndarray:
    """How much each of the 17 corners along a side counts in each of the 8 regions."""
    weights = np.zeros((8, CELLS + 1), np.float32)
    for region in range(8):
        weights[region, 2 * region : 2 * region + 3] = [0.5, 1, 0.5]
    return weights


POOLING = np.kron(pooling(), pooling()).T.copy() / 4


def features_of(grids: np.ndarray) -> np.ndarray:
    """Edges are measured at the corners between cells. They look much the same in outline and filled styles."""
    padded = np.pad(grids, ((0, 0), (1, 1), (1, 1)))
    falling = padded[:, 1:, 1:] - padded[:, :-1, :-1]
    rising = padded[:, :-1, 1:] - padded[:, 1:, :-1]
    across, down = falling + rising, falling - rising
    slopes = [across, down, falling, rising]
    # Each edge is shared between the two directions that it lies between.
    straight = np.abs(across) - np.abs(down)
    slanted = np.abs(falling) - np.abs(rising)
    strengths = [straight, -straight, slanted, -slanted]
    edges = []
    for slope, strength in zip(slopes, strengths):
        strength = np.maximum(strength, 0)
        edges += [strength * (slope > 0), strength * (slope < 0)]
    regions = np.stack(edges, axis=1).reshape(len(grids) * 8, -1) @ POOLING
    directions = np.sqrt(regions).reshape(-1, 8, 8, 8).transpose(0, 2, 3, 1)
    ink = grids.reshape(-1, 8, 2, 8, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 8, 8, 4)
    return np.concatenate([directions, ink], axis=3)
