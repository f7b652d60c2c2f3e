"""The peer: Resemblyzer's pretrained encoder, with its own preprocessing and cosine scoring."""

import importlib.util

import numpy as np


class Encoder:
    def __init__(self):
        import resemblyzer
        import torch

        torch.set_num_threads(1)
        self._preprocess = resemblyzer.preprocess_wav
        self._network = resemblyzer.VoiceEncoder("cpu", verbose=False)

    def enrol(self, takes):
        return self._network.embed_speaker([self._preprocess(take) for take in takes])

    def best(self, samples, voices):
        """The row of `voices` that is most alike."""
        return int(np.argmax(voices @ self._network.embed_utterance(self._preprocess(samples))))


def load_encoder():
    if importlib.util.find_spec("resemblyzer"):
        return Encoder()
    print("Resemblyzer is not installed; the `benchmark` extra has it.")
    return None
