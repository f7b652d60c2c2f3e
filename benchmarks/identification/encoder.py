"""The peer: CAM++ alone, scored by the cosine to the mean of a person's enrolment clips."""

import numpy as np

from workbench.engine.arrays import unit
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.scorers.protocol import Segment


def embedding(analysis):
    """The network's own, with no weights and no compensation."""
    return ENCODER.embed(Segment(analysis, analysis.frames))


class Peer:
    def __init__(self, setup, people):
        self._names = list(people)
        means = [np.mean([embedding(setup.analyse(take)) for take in own], axis=0) for own in people.values()]
        self._voices = unit(np.array(means))

    def best(self, analysis):
        return self._names[int(np.argmax(self._voices @ embedding(analysis)))]
