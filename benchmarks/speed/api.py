"""The engine, called from Python, with Praat on the same samples."""

from functools import partial

import parselmouth

from benchmarks.speed.inputs import LENGTHS_S, ROSTER_SIZES, best_s, people, speech
from workbench.engine.analysis.blocks import split_into_blocks
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.setup import load_setup
from workbench.engine.storage.state import Display
from workbench.gui.drawing.rasters import spectrogram


def our_tracks(samples):
    analysis = load_setup().analyse(samples)
    for block in split_into_blocks(analysis.frames):
        spectrogram(samples, block, Display(), 0, 0)
    compute_tracks(analysis)


def praats_tracks(samples):
    sound = parselmouth.Sound(samples.astype(float), 16_000)
    return sound.to_pitch(0.01), sound.to_harmonicity(), sound.to_spectrogram(), sound.to_mfcc()


def identify_afresh(samples, roster):
    identify(load_setup().analyse(samples), roster)


def main():
    for title, length_s in LENGTHS_S.items():
        ours_s, praat_s = (
            best_s(partial(tracks, speech(length_s)), runs=9) for tracks in (our_tracks, praats_tracks)
        )
        print(
            f"all tracks, {title}: {ours_s:.3f} s, Praat {praat_s:.3f} s, {praat_s / ours_s:.1f}× its speed"
        )
    for count in ROSTER_SIZES:
        enrolling, rosters = partial(enrol, people(count), load_setup()), []
        took_s = best_s(lambda enrolling=enrolling, rosters=rosters: rosters.append(enrolling()), runs=2)
        times = (
            f"{title} {best_s(partial(identify_afresh, speech(length_s), rosters[0]), within_s=2):.3f} s"
            for title, length_s in LENGTHS_S.items()
        )
        print(f"{count} speakers: enrol {took_s:.2f} s; identify {', '.join(times)}")
