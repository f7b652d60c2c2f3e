"""F0 accuracy and speed beside Praat and SwiftF0: `python -m benchmarks.f0 [accuracy|ablation|speed]`.

The reference is Praat's F0 in frames of the clean speech where both peers hear voicing and agree within
a semitone; frames that both call unvoiced are the unvoiced reference. docs/f0.md holds the results.
"""

import argparse
import time
from dataclasses import dataclass

import numpy as np
import parselmouth
from swift_f0 import SwiftF0
from threadpoolctl import threadpool_limits

from benchmarks.corpus import clips, noises
from workbench.engine.analysis.grid import all_frames, times_s
from workbench.engine.analysis.pitch import PitchParameters, track_pitch
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.setup import preset_parameters

DEFAULT = PitchParameters()
PAPER = preset_parameters("paper", {}).pitch
RANGE_HZ = DEFAULT.lowest_f0_hz, DEFAULT.highest_f0_hz
GROSS_ERROR = 0.2
AGREEMENT_CENTS = 100
CALL_FRAMES = 512
SWIFT = SwiftF0(threads=1, spin=False)

ABLATIONS = {
    "default": {},
    "no tracking": {"tracking": False},
    "no look-ahead": {"look_ahead_frames": 0},
    "no recent range": {"range_exponent": 0},
    "equal trust in all frames": {"loudness_trust_exponent": 0, "clearance_trust_exponent": 0},
    "no novelty or growth": {"novelty_exponent": 0, "growth_exponent": 0},
    "no contrast": {"contrast_exponent": 0},
    "no breadth": {"breadth_exponent": 0},
    "no noise model": {"noise_share": 0},
    "plain EM, 2 steps": {"em_step_exponent": 1},
    "plain EM, 20 steps": {"em_step_exponent": 1, "em_iterations": 20},
}


@dataclass(frozen=True)
class Track:
    """On the frame grid. Only PreFEst has a weight."""

    f0_hz: np.ndarray
    voiced: np.ndarray
    weight: np.ndarray | None = None


def run_ours(samples, parameters):
    frames = all_frames(samples)
    return [track_pitch(samples, frames[i : i + CALL_FRAMES], parameters) for i in frames[::CALL_FRAMES]]


def run_praat(samples, **options):
    sound = parselmouth.Sound(samples.astype(np.float64), SAMPLE_RATE_HZ)
    return sound.to_pitch_ac(time_step=0.01, pitch_floor=RANGE_HZ[0], pitch_ceiling=RANGE_HZ[1], **options)


def run_swift(samples):
    return SWIFT.detect(samples, SAMPLE_RATE_HZ, *RANGE_HZ)


def ours(parameters):
    def tracker(samples):
        return track_pitch(samples, all_frames(samples), parameters)

    return tracker


def praat_f0_hz(samples, **options):
    pitch = run_praat(samples, **options)
    return on_grid(samples, pitch.xs(), pitch.selected_array["frequency"])


def praat(samples):
    """F0 with voicing forced, so that a frame it would pass over is no gross error; its own voicing."""
    forced_hz = praat_f0_hz(samples, voicing_threshold=0, silence_threshold=0, voiced_unvoiced_cost=0)
    return Track(forced_hz, praat_f0_hz(samples) > 0)


def swift(samples):
    result = run_swift(samples)
    confidence = np.interp(times_s(all_frames(samples)), result.timestamps, result.confidence)
    return Track(on_grid(samples, result.timestamps, result.pitch_hz), confidence >= 0.5)


def on_grid(samples, peer_times_s, f0_hz):
    """Interpolate a peer's F0; across a jump or a voicing boundary take the nearer frame."""
    position = np.interp(times_s(all_frames(samples)), peer_times_s, np.arange(len(f0_hz)))
    before, after = f0_hz[np.floor(position).astype(int)], f0_hz[np.ceil(position).astype(int)]
    share = position % 1
    smooth = np.abs(after - before) < GROSS_ERROR * np.minimum(before, after)
    return before + (after - before) * np.where(smooth, share, np.rint(share))


def cents_apart(a_hz, b_hz):
    return np.abs(1200 * np.log2(np.maximum(a_hz, 1) / np.maximum(b_hz, 1)))


def reference(speech):
    """F0, and which frames are surely voiced and surely unvoiced, of all clips end to end."""
    f0_hz = np.concatenate([praat_f0_hz(clip) for clip in speech])
    second = joined(swift, speech)
    voiced = (f0_hz > 0) & second.voiced & (cents_apart(f0_hz, second.f0_hz) < AGREEMENT_CENTS)
    return f0_hz, voiced, (f0_hz == 0) & ~second.voiced


def joined(tracker, speech):
    tracks = [tracker(clip) for clip in speech]
    fields = ["f0_hz", "voiced"] + ["weight"] * (tracks[0].weight is not None)
    return Track(*(np.concatenate([getattr(track, field) for track in tracks]) for field in fields))


def conditions(speech):
    """The clips clean, then with each test noise at 0 dB by whole-clip power, from a random offset."""
    yield "clean", speech
    random = np.random.default_rng(0)
    for name, noise in noises("eval").items():
        mixtures = []
        for clip in speech:
            stretch = noise[random.integers(len(noise) - len(clip)) :][: len(clip)]
            mixtures.append(clip + stretch * np.sqrt(np.mean(clip**2) / np.mean(stretch**2)))
        yield name, mixtures


def measures(track, f0_hz, voiced, unvoiced):
    gross = np.abs(track.f0_hz[voiced] / f0_hz[voiced] - 1) > GROSS_ERROR
    found = {
        "Gross errors, %": 100 * gross.mean(),
        "Median error of the other frames, cents": np.median(cents_apart(track.f0_hz, f0_hz)[voiced][~gross]),
        "Voiced frames called unvoiced, %": 100 * np.mean(~track.voiced[voiced]),
        "Unvoiced frames called voiced, %": 100 * np.mean(track.voiced[unvoiced]),
        "Voicing errors of both kinds, %": 100 * np.mean((track.voiced != voiced)[voiced | unvoiced]),
    }
    if track.weight is not None:
        found["Mean weight of voiced frames, %"] = 100 * track.weight[voiced].mean()
        found["Mean weight of unvoiced frames, %"] = 100 * track.weight[unvoiced].mean()
    return found


def compare(trackers, every):
    speech = [clip for name in ("same_session", "other_session") for _, clip in clips(name)][::every]
    truth = reference(speech)
    print(f"{len(speech)} clips: {truth[1].sum()} voiced and {truth[2].sum()} unvoiced reference frames")
    tables, columns = {}, []
    for condition, mixtures in conditions(speech):
        columns.append(condition)
        for name, tracker in trackers.items():
            for measure, value in measures(joined(tracker, mixtures), *truth).items():
                tables.setdefault(measure, {}).setdefault(name, []).append(value)
    for measure, rows in tables.items():
        print(f"\n| {measure} | {' | '.join(columns)} | mean at 0 dB |\n|{'---|' * (len(columns) + 2)}")
        for name, values in rows.items():
            print(f"| {name} | {' | '.join(f'{value:.1f}' for value in [*values, np.mean(values[1:])])} |")


def accuracy(every):
    compare({"`default`": ours(DEFAULT), "`paper`": ours(PAPER), "Praat": praat, "SwiftF0": swift}, every)


def ablation(every):
    compare({name: ours(PitchParameters(**changes)) for name, changes in ABLATIONS.items()}, every)


def speed(every):
    """Median processor time of runs taken in turn, so that all three meet the same machine."""
    speech = [clip for _, clip in clips("same_session")][::every]
    runners = [lambda samples: run_ours(samples, DEFAULT), run_praat, run_swift]
    print("| Audio | `default` | Praat | SwiftF0 | × Praat | × SwiftF0 |\n|---|---|---|---|---|---|")
    for seconds, rounds in (4, 61), (60, 15):
        samples = np.resize(np.concatenate(speech), seconds * SAMPLE_RATE_HZ)
        spent_ms = np.zeros((rounds, len(runners)))
        for round_, runner in np.ndindex(spent_ms.shape):
            start = time.process_time()
            runners[runner](samples)
            spent_ms[round_, runner] = 1000 * (time.process_time() - start)
        medians_ms = np.median(spent_ms, axis=0)
        cells = [f"{ms:.1f} ms" for ms in medians_ms] + [f"{ms / medians_ms[0]:.1f}" for ms in medians_ms[1:]]
        print(f"| {seconds} s | {' | '.join(cells)} |")


def main():
    parts = {part.__name__: part for part in (accuracy, ablation, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="accuracy")
    parser.add_argument("--every", type=int, default=7, help="take every Nth test clip")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        parts[arguments.part](arguments.every)


if __name__ == "__main__":
    main()
