"""How soon the window answers, and the longest that its thread is kept busy."""

import time
from functools import partial

from benchmarks.corpus import CORPUS
from benchmarks.speed.inputs import ROSTER_SIZES, people_folder, scratch_folder, speech_file
from benchmarks.window import Paints, Stalls, settle, spread, wait, wait_until, window_on
from workbench.engine.storage.session import Session
from workbench.gui.jobs import JobQueue
from workbench.gui.tracks.evidence import EvidenceTrack
from workbench.gui.tracks.figure import render_figure, save_figure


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
    print(f"  {title}: {spread(times_s)}; longest stall {1000 * stalls.longest_s:.0f} ms")


def work(window, title, begin):
    """Until every queue is idle again."""
    queues, stalls, began_s = window.findChildren(JobQueue), Stalls(), time.perf_counter()
    begin()
    wait(0.002)
    wait_until(lambda: not (window.services.results.busy or any(queue.running for queue in queues)))
    took_s = time.perf_counter() - began_s
    wait(0.05)
    print(f"  {title}: {took_s:.2f} s; longest stall {1000 * stalls.longest_s:.0f} ms")


def slider(window, title, steps):
    results, before = window.services.results, []

    def slide(step):
        before[:] = results.picture, results.judge.verdict
        window.views.mix.slider.setValue(step)

    def is_shown():
        verdict = results.judge.verdict
        return results.picture is not before[0] and verdict is not None and verdict is not before[1]

    changes = [partial(slide, step) for step in steps]
    response(f"SNR slider, {title}", window.views.stack.tracks[EvidenceTrack].plot, changes, is_shown)


def inspector(window):
    document = window.document
    window.views.details.show_panel("Frame")
    wait(0.5)
    moves = [partial(document.view.set_cursor, frame / 100) for frame in range(10, 390, 4)]
    response(
        "cursor to the inspector",
        window.views.inspector.spectrum.plot,
        moves,
        lambda: window.views.inspector.detail.frame == document.view.cursor_frame,
    )
    window.views.details.show_panel(None)


def export_png(window, path):
    figure = render_figure(window.views.stack, ".png")
    window.document.change("Exporting", lambda *_: save_figure(path, figure))


def main():
    for count in ROSTER_SIZES:
        with scratch_folder() as folder, window_on(Session.untitled().path) as window:
            document, people = window.document, people_folder(folder, count)
            print(f"{count} speakers")
            window.views.details.show_panel(None)
            work(window, "enrol", partial(window.views.speakers.enrol_folder, people))
            document.add_noise(CORPUS / "noise/eval/party.flac")
            for length_s, steps in ((60, range(-10, 0)), (4, range(-30, 70))):
                work(
                    window,
                    f"open {length_s} s",
                    partial(document.add_recordings, [speech_file(folder, length_s)]),
                )
                slider(window, f"{length_s} s", steps)
            for codec in ("telephone", "opus"):  # the quickest and the slowest
                work(window, "set a room", partial(document.settings.set_mix, room_s=0.6, codec=codec))
                slider(window, f"4 s, in a room and through {codec}", range(-30, 70))
            work(window, "take them away", partial(document.settings.set_mix, room_s=None, codec=None))
            session = document.session.path
            document.new_session()
            settle(window)
            work(window, "open the session and identify", partial(document.open_session, session))
            if count == 30:
                inspector(window)
                work(window, "train the other scorers and compare", window.views.why.compare_button.click)
                work(window, "sweep", window.views.why.sweep_button.click)
                work(window, "check the roster", window.views.roster_check.begin)
                window.views.roster_check.hide()
                work(window, "export the view as PNG", partial(export_png, window, folder / "view.png"))
                work(window, "change the theme", partial(window.services.theme.choose, "Dark"))
