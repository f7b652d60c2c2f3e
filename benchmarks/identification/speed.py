"""Processor time from samples to result, ours and the peer's in turn."""

import copy
import time
from dataclasses import replace
from functools import partial
from itertools import chain, cycle, islice

import numpy as np

from benchmarks.identification.defaults import methods
from benchmarks.identification.trials import clips, header, row, takes
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.scorers.encoder.location import installed_encoder
from workbench.engine.speakers.setup import load_setup

CROWD = 1000


def median_ms(works, inputs):
    def time_ms(work, each):
        start = time.process_time()
        work(each)
        return 1000 * (time.process_time() - start)

    return np.median([[time_ms(work, each) for work in works] for each in inputs], axis=0)


def speed():
    setup, people = load_setup(), takes()
    tests = [samples for _, samples in clips("same_session")[::10]]
    roster = enrol(people, setup)
    identifying = {each: partial(_identify, setup, roster, each) for each in methods()}
    enrolling = {
        each: lambda own, each=each: enrol({"someone": own}, setup, method=each) for each in methods()
    }
    if "neural" in methods():
        identifying["sherpa-onnx"] = embed = sherpa_embedder()
        enrolling["sherpa-onnx"] = lambda own: list(map(embed, own))
    header("Work, ms", *identifying)
    row("Identify 4 s among 30", *median_ms(identifying.values(), tests))
    row("Enrol 40 s", *median_ms(enrolling.values(), list(people.values())[::3]))

    crowd = grown(roster, CROWD)
    in_crowd = [partial(_identify, setup, crowd, each) for each in methods()]
    row(f"Identify 4 s among {CROWD:,}", *median_ms(in_crowd, tests[:10]))


def grown(roster, count):
    """With its later half again and again, as copies that fill as much memory as other people would."""
    people = islice(chain(roster.people, cycle(roster.people[len(roster.people) // 2 :])), count)
    return replace(roster, names=tuple(map(str, range(count))), people=tuple(map(copy.deepcopy, people)))


def sherpa_embedder():
    """Its bare CAM++, from samples to an embedding."""
    import sherpa_onnx

    settings = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=str(installed_encoder()), num_threads=1)
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(settings)

    def embed(samples):
        stream = extractor.create_stream()
        stream.accept_waveform(SAMPLE_RATE_HZ, samples)
        stream.input_finished()
        return extractor.compute(stream)

    return embed


def _identify(setup, roster, method, samples):
    return identify(setup.analyse(samples), roster, method=method)
