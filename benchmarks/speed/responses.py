"""How soon the window answers with 30 people enrolled, and the longest that its thread is kept busy."""

import time
from functools import partial

from benchmarks.window import (  # isort: skip
    METHODS,
    Stalls,
    drag_slider,
    enrolled_window,
    ms,
    open_in_noise,
    print_table,
    settle,
    spread,
    use_method,
    wait,
    wait_until,
)

from benchmarks.speed.inputs import speech_file
from workbench.gui.held_painting import HeldPainting
from workbench.gui.jobs import JobQueue
from workbench.gui.tracks.figure import record_figure, save_figure

CONDITIONS = {
    "4 s": {},
    "4 s, in a room and by telephone": {"room_s": 0.6, "codec": "telephone"},  # the quickest codec
    "4 s, in a room and through Opus": {"room_s": 0.6, "codec": "opus"},  # the slowest
}
SLIDER_STEPS = 40
LONG_SLIDER_STEPS = 12


def slider_rows(window, folder, method):
    open_in_noise(window, speech_file(folder, 60))
    settle(window)
    tracks_s, _, stall_s = drag_slider(window, LONG_SLIDER_STEPS, with_verdict=False)
    yield "60 s, with 30 s in view", method, spread(tracks_s), "", ms(stall_s)
    open_in_noise(window, speech_file(folder, 4))
    for title, condition in reversed(CONDITIONS.items()):
        window.document.settings.set_mix(**{"room_s": None, "codec": None, "snr_db": 20, **condition})
        settle(window)
        tracks_s, verdicts_s, stall_s = drag_slider(window, SLIDER_STEPS)
        yield title, method, spread(tracks_s), spread(verdicts_s), ms(stall_s)
    window.document.settings.set_mix(snr_db=10)
    settle(window)


def time_and_stall(window, begin):
    """Until all work has ended and been painted."""

    def is_busy():
        is_held = any(each.busy for each in held)
        return window.services.results.busy or is_held or any(queue.running for queue in queues)

    held, queues = window.findChildren(HeldPainting), window.findChildren(JobQueue)
    stalls, began_s = Stalls(), time.perf_counter()
    begin()
    queues = window.findChildren(JobQueue)  # a view that is new has brought its own
    wait(0.002)
    wait_until(lambda: not is_busy())
    took_s = time.perf_counter() - began_s
    wait(0.1)
    return f"{took_s:.2f} s", ms(stalls.longest_s)


def command_rows(window, folder):
    document, views, theme = window.document, window.views, window.services.theme

    def export(suffix):
        figure = record_figure(views.stack, suffix)
        document.change("Exporting", lambda *_: save_figure(folder / f"view{suffix}", figure))

    def compare():
        views.details.show_panel("Why")
        views.why.compare_button.click()

    commands = {
        "Open the Frame panel, the first time": partial(views.details.show_panel, "Frame"),
        "Compare Methods, the first time, with training": compare,
        "Sweep": views.why.sweep_button.click,
        **{
            f"Export the view as {kind}": partial(export, f".{kind.lower()}")
            for kind in ("PNG", "SVG", "PDF")
        },
        "Change the theme": partial(theme.choose, "Dark"),
        "Export the view as PNG, from the dark theme": partial(export, ".png"),
        **{
            f"Go to {name}": partial(window.arrangement.show_workspace, name)
            for name in ("Identify", "Experiments", "Inspect")
        },
        "Open 60 s, until its turns are found": partial(document.shown.show_recording, 1),
    }
    for title, begin in commands.items():
        yield title, *time_and_stall(window, begin)


def main():
    sliders, commands = [], []
    for name in METHODS:
        method = use_method(name)
        with enrolled_window() as (window, folder):
            sliders += reversed(list(slider_rows(window, folder, method)))
            if not commands:
                commands, commands_method = list(command_rows(window, folder)), method
    print_table(
        ["SNR slider: median (95th percentile)", "Method", "Tracks", "Verdict", "Longest stall"], sliders
    )
    print_table([f"On 4 s, with {commands_method}", "Time", "Longest stall"], commands)
