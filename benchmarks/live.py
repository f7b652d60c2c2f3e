"""Live input through real PortAudio, with 30 people enrolled: `xvfb-run python -m benchmarks.live [MINUTES]`.

Clips of one speaker after another, with no pause between, are played into a virtual sound card. The encoder
is used if its copy is beside the corpus.
"""

import os
import sys
import time
from itertools import pairwise

from benchmarks.window import (  # isort: skip
    METHODS,
    Paints,
    Stalls,
    enrolled_window,
    ms,
    print_table,
    spread,
    use_method,
    wait,
    wait_until,
)

import numpy as np
import psutil
import soundfile

from benchmarks.corpus import clips
from benchmarks.room import DEVICE, Room
from workbench.devices.portaudio import open_stream
from workbench.gui.tracks.spectral import SpectrogramTrack

TURN_S = 5
MINUTES = 4.2  # 50 turns, so that one that is missed is 2%
IN_TIME_S = 2


def conversation(minutes):
    by_speaker = {}
    for speaker, samples in clips("same_session"):
        by_speaker.setdefault(speaker, []).append(samples)
    order = np.random.default_rng(0).permutation(list(by_speaker)).tolist()
    turns = [
        (order[turn % len(order)], 2 * (turn // len(order))) for turn in range(round(minutes * 60 / TURN_S))
    ]
    speech = [
        np.resize(np.concatenate(by_speaker[name][first : first + 2]), TURN_S * 16_000)
        for name, first in turns
    ]
    return [name for name, _ in turns], speech


def first_word_s(samples):
    levels = samples.reshape(-1, 160).std(axis=1)
    return np.argmax(levels > 0.2 * np.percentile(levels, 90)) / 100


def sound_to_pixels(window):
    """Beeps are timed from the moment that they are handed to PortAudio, so its output delay counts too."""
    sent_s, shown_s, settled_s = [], [], []

    def beep(block, count, *_):
        sounding = time.perf_counter() % 0.77 < 0.2
        block[:] = sounding * 0.3 * np.sin(2 * np.pi * 5 * np.arange(count) / count)[:, None]
        if sounding and (not sent_s or time.perf_counter() - sent_s[-1] > 0.5):
            sent_s.append(time.perf_counter())

    def painted():
        live = window.services.live.tracks
        for seen_s, frames_back in ((shown_s, 1), (settled_s, live and live.frames.stop - live.settled + 1)):
            tracks = window.services.results.picture and window.services.results.picture.tracks
            if len(seen_s) < len(sent_s) and tracks and tracks.level_db[-frames_back] > -25:
                seen_s.append(time.perf_counter() - sent_s[len(seen_s)])

    watch = Paints(window.views.stack.tracks[SpectrogramTrack].plot, painted)
    with open_stream("output", DEVICE, callback=beep, latency=0.02):
        wait_until(lambda: len(settled_s) >= 13)
    watch.deleteLater()
    yield "Sound to pixels, every track: median (95th percentile)", spread(shown_s[1:])
    yield "The same, with CM's whole look-ahead", spread(settled_s[1:])


def long_run(window, room, folder, minutes):
    names, speech = conversation(minutes)
    soundfile.write(folder / "talk.wav", np.concatenate(speech), 16_000)
    paints_s, verdicts, memory_mb = [], [], []
    Paints(window.views.stack.tracks[SpectrogramTrack].plot, lambda: paints_s.append(time.perf_counter()))
    window.services.results.judge.changed.connect(
        lambda: verdicts.append((time.perf_counter(), window.views.identification.headline.text()))
    )
    stalls, began_s = Stalls(), time.perf_counter()
    with room.speak(folder / "talk.wav") as speaker:
        while speaker.poll() is None:
            wait(1)
            memory_mb.append(psutil.Process().memory_info().rss / 1e6)

    delays_s, flickers, wrong = [], [], 0
    for turn, (name, samples) in enumerate(zip(names, speech, strict=True)):
        start_s, stop_s = began_s + turn * TURN_S + first_word_s(samples), began_s + (turn + 1) * TURN_S
        said = [(at_s - start_s, who) for at_s, who in verdicts if start_s <= at_s < stop_s]
        delays_s.append(next((after_s for after_s, who in said if who == name), TURN_S))
        flickers.append(sum(before == name != after for (_, before), (_, after) in pairwise(said)))
        wrong += sum(who in names and who not in (name, names[turn - 1]) for _, who in said)
    each_second = np.bincount((np.array(paints_s) - began_s).astype(int))[:-1]
    in_time = sum(delay_s <= IN_TIME_S for delay_s in delays_s)
    yield "Redraws a second: mean; in the worst second", f"{each_second.mean():.0f}; {each_second.min()}"
    yield "Longest stall of the GUI thread", ms(stalls.longest_s)
    yield "Dropped samples", sum(each.samples for each in window.services.capture.run.dropouts)
    yield "Memory: halfway; at the end", f"{memory_mb[len(memory_mb) // 2]:.0f} MB; {memory_mb[-1]:.0f} MB"
    yield "A new speaker named, from their first word", spread(delays_s)
    yield f"Turns named within {IN_TIME_S} s", f"{in_time} of {len(names)} ({in_time / len(names):.0%})"
    yield "Turns in which the name, once shown, gave way", f"{np.count_nonzero(flickers)} of {len(names)}"
    yield "Verdicts that named neither the speaker nor the one before", f"{wrong} of {len(verdicts):,}"


def main(minutes):
    method = use_method(METHODS[0])
    with enrolled_window() as (window, folder):
        room = Room(folder)
        os.environ["PULSE_SERVER"] = room.address
        room.open()
        try:
            window.services.preferences.choose_device("input", DEVICE)
            window.services.capture.listen()
            wait_until(lambda: window.document.shown.live)
            wait(2)
            rows = [*sound_to_pixels(window), *long_run(window, room, folder, minutes)]
            print_table([f"Live with {method}, for {minutes:g} minutes", "Result"], rows)
            window.services.capture.close()
        finally:
            room.close()


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else MINUTES)
