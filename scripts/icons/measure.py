"""Scores the module's data on the sets that were left out, and writes the sample of them that the unit test reads."""

import struct
import sys

import numpy as np

import network
import prototypes
from icons import MODULE, Icons

SAMPLE_EVERY = 2

icons = Icons(sys.argv[1], "test")
data = (MODULE / "network.bin").read_bytes()
chances = network.chances_of(network.read(data, len(icons.classes)), icons.grids)
pairs = [line.split() for line in (MODULE / "prototypes.txt").read_text().splitlines()]
known = [(shape, icons.classes.index(name)) for name, shape in pairs]
answers = prototypes.answers(icons, chances, struct.unpack("<f", data[-4:])[0], known)

sets = np.array([icon["set"] for icon in icons.rows])
for name in np.unique(sets):
    print(name, (sets == name).sum(), icons.score(answers, sets == name))
print("both", len(sets), icons.score(answers))
print("sample", icons.score(answers, np.arange(len(sets)) % SAMPLE_EVERY == 0))
for label, name in enumerate(icons.classes[:-1]):
    print(f"{name}: found {(answers[icons.labels == label] == label).sum()} of {(icons.labels == label).sum()}")
for icon, answer, fair in zip(icons.rows, answers, icons.fair):
    if answer != icons.other and not fair[answer]:
        print(f"wrong: {icon['set']}:{icon['name']} as {icons.classes[answer]}")

lines = [" ".join([icon["shape"], icon["label"], *icon["kin"]]) for icon in icons.rows[::SAMPLE_EVERY]]
(MODULE / "left_out.txt").write_text("\n".join(lines) + "\n")
