"""A small convolutional network: how it is fitted, and how it is written for `network.rs` to read.

Filters look at each window of 3 by 3 regions. The strongest answer of each 2 by 2 windows goes to a hidden layer, and
that gives each class a score.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from features import CHANNELS, features_of
from icons import Icons
from variety import Variety

FILTERS = 48
HIDDEN = 288
BATCH = 128
DECAY = 0.05
DROPOUT = 0.15

# For each of the three layers, its weights (a row for each input) and then its biases.
Network = list[np.ndarray]


def layer_sizes(classes: int) -> list[tuple[int, int]]:
    """The inputs and outputs of each layer."""
    return [(9 * CHANNELS, FILTERS), (16 * FILTERS, HIDDEN), (HIDDEN, classes)]


def windows_of(grids: np.ndarray) -> np.ndarray:
    """A row for each window. The four windows that are pooled together lie a quarter of the rows apart."""
    padded = np.pad(features_of(grids), ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = sliding_window_view(padded, (3, 3, CHANNELS), axis=(1, 2, 3))
    return np.stack([windows[:, y::2, x::2] for y in (0, 1) for x in (0, 1)]).reshape(-1, 9 * CHANNELS)


def filter_and_pool(network: Network, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hidden layer's inputs, and which answers of the filters they came from."""
    answers = (windows @ network[0]).reshape(4, -1, FILTERS)
    strongest = answers.max(axis=0)
    return np.maximum(strongest + network[1], 0).reshape(-1, 16 * FILTERS), answers == strongest


def softmax(scores: np.ndarray) -> np.ndarray:
    # The floor keeps out subnormal numbers, which are slow.
    powers = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -25))
    return powers / powers.sum(axis=1, keepdims=True)


def chances_of(network: Network, grids: np.ndarray) -> np.ndarray:
    batches = np.array_split(grids, len(grids) // BATCH + 1)
    pooled = np.vstack([filter_and_pool(network, windows_of(batch))[0] for batch in batches])
    return softmax(np.maximum(pooled @ network[2] + network[3], 0) @ network[4] + network[5])


def slopes_of(network: Network, grids: np.ndarray, labels: np.ndarray, fair: np.ndarray, kept: np.ndarray) -> Network:
    """The loss rewards any fair name, and the label itself somewhat more. `kept` is the dropout mask."""
    windows = windows_of(grids)
    pooled, winners = filter_and_pool(network, windows)
    hidden = np.maximum(pooled @ network[2] + network[3], 0) * kept
    chances = softmax(hidden @ network[4] + network[5])

    wanted = chances * fair
    wanted *= 0.7 / wanted.sum(axis=1, keepdims=True)
    wanted[np.arange(len(labels)), labels] += 0.3
    error = (chances - wanted) / len(grids)
    hidden_error = (error @ network[4].T) * (hidden > 0) * kept
    pooled_error = ((hidden_error @ network[2].T) * (pooled > 0)).reshape(-1, FILTERS)
    return [
        windows.T @ (winners * pooled_error).reshape(-1, FILTERS),
        pooled_error.sum(axis=0),
        pooled.T @ hidden_error,
        hidden_error.sum(axis=0),
        hidden.T @ error,
        error.sum(axis=0),
    ]


def untrained(classes: int, random: np.random.Generator) -> Network:
    network = []
    for inputs, outputs in layer_sizes(classes):
        network += [random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32)]
    return network


def fit(network: Network, icons: Icons, pool: np.ndarray, variety: Variety, epochs: int, top_rate: float) -> Network:
    """AdamW with a rate that falls to zero, on batches drawn from the rows in `pool`."""
    grids, labels, fair, random = icons.grids, icons.labels, icons.fair, variety.random
    network = [part.copy() for part in network]
    means = [np.zeros_like(part) for part in network]
    squares = [np.zeros_like(part) for part in network]
    steps = epochs * len(grids) // BATCH
    for step in range(steps):
        rows = pool[random.integers(len(pool), size=BATCH)]
        batch_labels, batch_fair = labels[rows], fair[rows]
        batch = variety.vary(grids[rows], batch_labels, batch_fair)
        kept = (random.random((BATCH, HIDDEN), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        slopes = slopes_of(network, batch, batch_labels, batch_fair, kept)
        rate = top_rate * min(step / 300, 1 - step / steps)
        for part, slope, mean, square in zip(network, slopes, means, squares):
            mean += 0.1 * (slope - mean + 1e-20)
            square += 0.01 * (slope * slope - square + 1e-16)
            part *= 1 - rate * DECAY
            part -= rate * mean / np.sqrt(square)
    return network


def quantise(network: Network) -> bytes:
    """For each layer, its 8-bit weights, then f32 scales and biases by output."""
    data = b""
    for weights, biases in zip(network[::2], network[1::2]):
        scales = np.abs(weights).max(axis=0) / 127
        levels = np.round(weights / scales).astype(np.int8)
        data += levels.tobytes() + scales.astype("<f4").tobytes() + biases.astype("<f4").tobytes()
    return data


def read(data: bytes, classes: int) -> Network:
    """The network that `quantise` wrote."""
    network, at = [], 0
    for inputs, outputs in layer_sizes(classes):
        levels = np.frombuffer(data, np.int8, inputs * outputs, at).reshape(inputs, outputs)
        scales, biases = np.frombuffer(data, "<f4", 2 * outputs, at + levels.size).reshape(2, outputs)
        network += [levels * scales, biases]
        at += levels.size + 8 * outputs
    return network
