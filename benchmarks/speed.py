"""Speed through the API, the command line and the window: `xvfb-run python -m benchmarks.speed`."""

import os
import subprocess
import sys
import time

from benchmarks.window import Paints, Stalls, enrolled_window, settle, spread, wait, wait_until  # isort: skip

import numpy as np
import parselmouth
import soundfile

from benchmarks.corpus import CORPUS, clips
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.speakers.setup import load_setup
from workbench.engine.storage.state import Display
from workbench.gui.rasters import spectrogram
from workbench.gui.tracks.evidence import EvidenceTrack
from workbench.gui.tracks.spectral import SpectrogramTrack

_START_SCRIPT = """
import os, workbench.cli, workbench.gui.results as results
show = results.Results.show_picture
def show_and_leave(self, picture):
    show(self, picture)
    if picture:
        self.parent().parent().repaint()
        os._exit(0)
results.Results.show_picture = show_and_leave
workbench.cli.main([])
"""


def best_s(work, runs=5):
    times_s = []
    for _ in range(runs):
        began_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - began_s)
    return min(times_s)


def all_tracks(speech):
    def ours():
        analysis = load_setup().analyse(speech)
        spectrogram(speech, analysis.frames, Display(), 0, 0)
        compute_tracks(analysis)

    def praats():
        sound = parselmouth.Sound(speech.astype(float), 16_000)
        return sound.to_pitch(0.01), sound.to_harmonicity(), sound.to_spectrogram(), sound.to_mfcc()

    ours_s, praat_s = best_s(ours), best_s(praats)
    print(
        f"all tracks of {len(speech) / 16_000:.0f} s: {ours_s:.3f} s, {praat_s / ours_s:.1f}× Praat's speed"
    )


def commands(session, folder):
    clip, fresh = (
        CORPUS / "same_session/1089/00.flac",
        {**os.environ, "WORKBENCH_DATA": str(folder / "fresh")},
    )
    for title, arguments in (
        ("--help", ["-m", "workbench", "--help"]),
        ("identify, 4 s among 30", ["-m", "workbench", "identify", session, clip]),
        ("analyse, 4 s", ["-m", "workbench", "analyse", clip, "--out-dir", folder]),
        ("start to the sample drawn", ["-c", _START_SCRIPT]),
    ):
        command = [sys.executable, *arguments]
        took_s = best_s(
            lambda command=command: subprocess.run(command, env=fresh, capture_output=True, check=True)
        )
        print(f"whole process, {title}: {took_s:.2f} s")


def response(title, plot, changes, is_shown):
    """From each change to the end of the first paint that shows its result."""
    painted, times_s = [], []
    watch, stalls = Paints(plot, lambda: painted.append(is_shown())), Stalls()
    for change in changes:
        painted.clear()
        began_s = time.perf_counter()
        change()
        wait_until(lambda: any(painted))
        times_s.append(time.perf_counter() - began_s)
        wait(0.03)
    watch.deleteLater()
    print(f"{title}: {spread(times_s)}; longest stall {1000 * stalls.longest_s:.0f} ms")


def window_responses(window):
    document, results, tracks = window.document, window.results, window.stack.tracks
    document.add_noise(CORPUS / "noise/eval/party.flac")
    document.add_recordings([CORPUS / "same_session/1089/00.flac"])
    settle(window)
    verdicts = []

    def slide(step):
        verdicts.append(results.judge.verdict)
        window.mix.slider.setValue(step)

    slides = [lambda step=step: slide(step) for step in range(-30, 70) if step != 20]
    response(
        "SNR slider to every track and the ranking",
        tracks[EvidenceTrack].plot,
        slides,
        lambda: results.judge.verdict is not verdicts[-1],
    )
    window.details.show_panel("Frame")
    wait(0.5)
    moves = [lambda frame=frame: document.set_cursor(frame / 100) for frame in range(10, 390, 4)]
    response(
        "cursor to the inspector",
        window.inspector.spectrum.plot,
        moves,
        lambda: window.inspector.detail.frame == document.cursor_frame,
    )
    window.details.show_panel(None)


def long_recording(window, folder, speech):
    document, results = window.document, window.results
    soundfile.write(folder / "long.flac", np.resize(speech, 3600 * 16_000), 16_000)
    stalls, began_s = Stalls(), time.perf_counter()
    document.add_recordings([folder / "long.flac"])
    wait_until(lambda: document.recording.name == "long" and results.picture)
    drawn_s = time.perf_counter() - began_s
    wait_until(lambda: results.analysed.tracks)
    analysed_s = time.perf_counter() - began_s
    settle(window)
    judged_s = time.perf_counter() - began_s
    times = f"first picture {drawn_s:.1f} s, tracks {analysed_s:.0f} s, verdict {judged_s:.0f} s"
    print(f"an hour at 16 kHz in noise: {times}; longest stall {1000 * stalls.longest_s:.0f} ms")
    scrolls = [lambda: document.scroll(0.1)] * 50
    response(
        "scrolling 30 s of it",
        window.stack.tracks[SpectrogramTrack].plot,
        scrolls,
        lambda: results.picture.visible_s == document.visible_s,
    )


def main():
    speech = np.concatenate([samples for _, samples in clips("other_session")[::30]])
    all_tracks(speech[:64_000])
    all_tracks(speech)
    with enrolled_window() as (window, folder):
        commands(window.document.session.path, folder)
        window_responses(window)
        long_recording(window, folder, speech)


if __name__ == "__main__":
    main()
