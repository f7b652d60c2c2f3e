"""A decision tree over the detectors' answers (Iyer et al., section 4.2).

Its arrays have an entry for each node, the root first: `question` (a detector's column, or −1 in a leaf),
`children` (after no, after yes), and `share` (of usable frames, with both classes weighted equally).
"""

import numpy as np

from workbench.engine.arrays import Flags, Floats, NamedArrays


def usable_shares(tree: NamedArrays, answers: Flags) -> Floats:
    """The share in each frame's leaf, for (frames, detectors) answers."""
    rows, nodes = np.arange(len(answers)), np.zeros(len(answers), np.intp)
    for _ in range(answers.shape[1]):  # no question is asked twice on a path
        questions = tree["question"][nodes]
        nodes = np.where(questions < 0, nodes, tree["children"][nodes, answers[rows, questions].astype(int)])
    shares: Floats = tree["share"][nodes]
    return shares


def path_through(tree: NamedArrays, answers: Flags) -> list[tuple[int, bool, float]]:
    """For one frame: each question asked, its answer, and the usable share among frames that got so far."""
    path: list[tuple[int, bool, float]] = []
    node = 0
    while len(path) < len(answers) and (question := int(tree["question"][node])) >= 0:
        node = tree["children"][node, int(answers[question])]
        path.append((question, bool(answers[question]), float(tree["share"][node])))
    return path
