"""The Python API on one core, in processor time, with Praat and sherpa-onnx on the same samples."""

import time
from functools import partial

import parselmouth

import workbench as wb
from benchmarks.identification.speed import grown, sherpa_embedder
from benchmarks.identification.trials import header, row
from benchmarks.speed.inputs import (
    DEFAULT_METHODS,
    ROSTER_SIZES,
    best_s,
    meeting,
    people,
    scratch_folder,
    seconds,
    speech,
    use_encoder,
)
from workbench.engine.analysis.blocks import split_into_blocks
from workbench.engine.analysis.grid import all_frames
from workbench.engine.storage.state import Display
from workbench.gui.drawing.rasters import spectrogram

RATE_HZ = 16_000
CONDITIONS = {
    "noise": {},
    "noise and a room": {"room": 0.6},
    **{f"noise and {codec}": {"codec": codec} for codec in ("telephone", "gsm", "opus", "mp3")},
}
_LONGEST_PEER_INPUT_S = 60  # given an hour at once, sherpa-onnx would need gigabytes


def processor_s(work, *arguments):
    """Praat starts threads of its own, so only this clock compares one core with one."""
    return best_s(partial(work, *arguments), runs=9, within_s=1.0, clock=time.process_time)


def timed_row(title, work, inputs):
    times_s = [processor_s(work, each) for each in inputs]
    row(title, *map(seconds, times_s))
    return times_s


def our_tracks(samples):
    for block in split_into_blocks(all_frames(samples)):
        spectrogram(samples, block, Display(), 0, 0)
    wb.analyse(samples, rate=RATE_HZ, jobs=1)


def praats_tracks(samples):
    sound = parselmouth.Sound(samples.astype(float), RATE_HZ)
    return sound.to_pitch(0.01), sound.to_harmonicity(), sound.to_spectrogram(), sound.to_mfcc()


def mixed(condition, samples):
    return wb.mix(samples, "pink", 0, rate=RATE_HZ, **condition).samples


def in_pieces(embed, samples):
    step = _LONGEST_PEER_INPUT_S * RATE_HZ
    return [embed(samples[start : start + step]) for start in range(0, len(samples), step)]


def sound_rows(monologues):
    ours_s = timed_row("All tracks", our_tracks, monologues)
    praats_s = timed_row("Praat's four analyses", praats_tracks, monologues)
    row("Times Praat's speed", *(theirs / ours for ours, theirs in zip(ours_s, praats_s, strict=True)))
    for title, condition in CONDITIONS.items():
        timed_row(f"Mix with {title}", partial(mixed, condition), monologues)


def speaker_rows(method, monologues, meetings):
    on_one_core = {"rate": RATE_HZ, "jobs": 1}
    enrolled = wb.enrol(people(30), **on_one_core)
    rosters = {count: grown(enrolled, count) for count in ROSTER_SIZES}
    timed_row(
        f"`{method}`: enrol one person", lambda take: wb.enrol({"one": [take]}, **on_one_core), monologues
    )
    timed_row(
        f"`{method}`: verify against 4 s",
        partial(wb.verify, speech(8)[-4 * RATE_HZ :], rate=RATE_HZ),
        monologues,
    )
    for work, inputs in (wb.identify, monologues), (wb.diarise, meetings):
        for count, roster in rosters.items():
            title = f"`{method}`: {work.__name__} among {count}"
            timed_row(title, partial(work, roster=roster, **on_one_core), inputs)


def main(lengths_s=(4, 60)):
    monologues, meetings = ([source(each) for each in lengths_s] for source in (speech, meeting))
    with scratch_folder():
        header("Work", *(f"{each} s" for each in lengths_s))
        sound_rows(monologues)
        for method, with_encoder in DEFAULT_METHODS.items():
            use_encoder(with_encoder)
            speaker_rows(method, monologues, meetings)
            if with_encoder:
                timed_row("sherpa-onnx: embed", partial(in_pieces, sherpa_embedder()), monologues)
