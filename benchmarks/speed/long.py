"""The largest jobs: a session of 300 whose models are still to be made, and then an hour in it (Linux).

With `WORKBENCH_RELEASED` set to a checkout of an earlier release, that release makes the session.
`xvfb-run python -m benchmarks.speed.long SESSION FILE` measures a long file of your own.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.window import (  # isort: skip
    METHODS,
    Paints,
    Stalls,
    drag_slider,
    ms,
    open_in_noise,
    peak_memory_mb,
    print_table,
    settle,
    spread,
    use_method,
    wait,
    wait_until,
    window_on,
)

import numpy as np
import soundfile
import soxr
from PySide6.QtCore import Qt, QTimer

from benchmarks.corpus import clips
from benchmarks.speed.inputs import people, people_folder, scratch_folder, speech_file
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound
from workbench.gui.tracks.spectral import SpectrogramTrack

SPEAKER_COUNT = 300
GESTURE_S = 1.5
INPUT_INTERVAL_MS = 16


def write_long(path, minutes):
    speech = soxr.resample(np.concatenate([each for _, each in clips("other_session")[::5]]), 16_000, 48_000)
    stereo, wanted = 0.8 * np.stack([speech, 0.7 * np.roll(speech, 20)], 1), round(minutes * 60 * 48_000)
    with soundfile.SoundFile(path, "w", 48_000, 2) as file:
        while file.frames < wanted:
            file.write(stereo[: wanted - file.frames])
    return path


def gesture(window, move):
    """Input at 60 Hz. Gives the redraws a second, and the share of them with no blank edge."""
    document, results, filled = window.document, window.services.results, []

    def painted():
        raster, (start_s, stop_s) = results.picture and results.picture.spectrogram, document.view.visible_s
        slack_s = (stop_s - start_s) / 100
        filled.append(
            bool(raster)
            and raster.left_s - slack_s <= start_s
            and stop_s <= raster.left_s + raster.width_s + slack_s
        )

    def tick():
        ticks.append(document.view.visible_s)
        move(len(ticks))

    ticks, timer = [], QTimer(interval=INPUT_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    # Only paints of a view that has moved count.
    views = set()
    watch = Paints(
        window.views.stack.tracks[SpectrogramTrack].plot, lambda: (views.add(len(ticks)), painted())
    )
    timer.start()
    wait(GESTURE_S)
    timer.stop()
    watch.deleteLater()
    return f"{len(views) / GESTURE_S:.0f}/s ({np.mean(filled):.0%} filled)"


def navigation_rows(window, title, lengths_s):
    document = window.document
    for length_s in (each for each in lengths_s if each < document.shown.duration_s):
        middle_s = document.shown.duration_s / 2
        document.view.set_visible(middle_s - length_s / 2, middle_s + length_s / 2)
        wait(0.6)
        room = min((document.shown.duration_s / length_s - 1) / 2, 1)
        turn = max(int(room / 0.02), 1)
        scrolling = gesture(
            window, lambda tick, turn=turn: document.view.scroll(0.02 * (-1) ** (tick // turn))
        )
        zooming = gesture(
            window, lambda tick, at_s=middle_s: document.view.zoom(0.97 ** ((-1) ** (tick // 20)), at_s)
        )
        yield f"Redraws {title}, with {length_s:g} s in view: scrolling; zooming", f"{scrolling}; {zooming}"


def milestone_rows(began_s, milestones):
    for title, reached in milestones.items():
        wait_until(reached)
        yield title, f"{time.perf_counter() - began_s:.1f} s"


def session_without_models(folder):
    path = folder / "large.workbench"
    if released := os.environ.get("WORKBENCH_RELEASED"):
        enrol = [sys.executable, "-m", "workbench", "enrol", path, people_folder(folder, SPEAKER_COUNT)]
        subprocess.run(enrol, cwd=released, check=True, capture_output=True)
    else:
        takes = {
            name: [NewSound(str(number), samples) for number, samples in enumerate(own)]
            for name, own in people(SPEAKER_COUNT).items()
        }
        Session(path, create=True).add_takes(takes)
    return path


def first_opening_rows(session, clip):
    began_s = time.perf_counter()
    with window_on(session, settled=False) as window:
        results, status = window.services.results, window.views.status
        wait_until(window.windowHandle().isExposed)
        stalls = Stalls()
        yield from milestone_rows(began_s, {"The speakers listed": lambda: window.document.contents.speakers})
        open_in_noise(window, clip)
        milestones = {
            "The tracks of 4 s drawn": lambda: results.picture,
            "Progress on show": lambda: status.progress.isVisible() and results.judge.rosters.busy,
        }
        yield from milestone_rows(began_s, milestones)
        yield "SNR slider meanwhile, tracks", spread(drag_slider(window, 20, with_verdict=False)[0])
        yield from milestone_rows(began_s, {"The models made, and a verdict": lambda: results.judge.verdict})
        yield "Longest stall", ms(stalls.longest_s)
        settle(window)
        tracks_s, verdicts_s, _ = drag_slider(window, 20)
        yield "SNR slider afterwards: tracks; verdict", f"{spread(tracks_s)}; {spread(verdicts_s)}"


def long_recording_rows(session, path):
    with window_on(session) as window:
        results, stalls, began_s = window.services.results, Stalls(), time.perf_counter()
        open_in_noise(window, path)
        wait_until(
            lambda: window.document.shown.recording and window.document.shown.recording.name == path.stem
        )
        milestones = {
            "First picture": lambda: results.picture,
            "File read": lambda: results.analysed and not results.analysed.loaded.is_preview,
        }
        yield from milestone_rows(began_s, milestones)
        yield from navigation_rows(window, "during analysis", (300, 30))
        yield "SNR slider, with 30 s in view: tracks", spread(drag_slider(window, 12, with_verdict=False)[0])
        milestones = {
            "After its last step, all tracks": lambda: results.analysed.tracks,
            "The verdict": lambda: results.judge.verdict,
            "The turns, and all else": lambda: not results.busy,
        }
        yield from milestone_rows(time.perf_counter(), milestones)
        yield from navigation_rows(window, "afterwards", (4, 3000))
        yield "Longest stall", ms(stalls.longest_s)
        yield "Peak memory", f"{peak_memory_mb():.0f} MB"


def main():
    method = use_method(METHODS[0])
    with scratch_folder() as folder:
        session = session_without_models(folder)
        rows = list(first_opening_rows(session, speech_file(folder, 4)))
        print_table([f"A session of {SPEAKER_COUNT}, first opened with {method}", "Result"], rows)
        hour = write_long(folder / "An hour at 48 kHz in stereo.wav", 60)
        # A process of its own, for its peak memory.
        subprocess.run([sys.executable, "-m", "benchmarks.speed.long", session, hour], check=True)


if __name__ == "__main__":
    session_path, audio_path = map(Path, sys.argv[1:])
    print_table(
        [f"{audio_path.stem}, in noise", "Result"], list(long_recording_rows(session_path, audio_path))
    )
