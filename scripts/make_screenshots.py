"""Take the manual's picture of each workspace, in the real window and on the first sample.

Run it as `xvfb-run -s "-screen 0 2880x1620x24" python -m scripts.make_screenshots`. With other options, and
with QT_SCALE_FACTOR, it shows how the window looks on other screens.
"""

import argparse
import os
from contextlib import chdir
from pathlib import Path

from benchmarks.speed.inputs import scratch_folder
from benchmarks.window import wait, wait_until, window_on
from workbench.engine.audio.writing import write_wav
from workbench.engine.files import DOCS
from workbench.engine.storage.locations import FIRST_SAMPLE
from workbench.engine.storage.session import Session
from workbench.engine.storage.take_export import export_takes
from workbench.gui.jobs import JobQueue
from workbench.gui.shell.window import MainWindow

ATTEMPTS = (("Bass", 20), ("Soprano", 10), ("Stranger", 20), ("Tenor", 10), ("Mezzo", 10), ("Alto", 0))
"""Who speaks, and the SNR in dB."""


def finish_work(window: MainWindow) -> None:
    for _ in range(3):  # one piece of work may start another a moment later
        wait_until(lambda: not any(queue.running for queue in window.findChildren(JobQueue)))
        wait(0.15)


def set_up_inspect(window: MainWindow) -> None:
    window.arrangement.welcome.buttons["Dismiss"].click()
    window.views.details.show_panel("Frame")


def set_up_identify(window: MainWindow) -> None:
    """The sample's recordings stand in for people at a microphone."""
    document, log = window.document, window.views.log
    for voice, snr_db in ATTEMPTS:
        recording = next(each for each in document.contents.recordings if each.name.startswith(voice))
        document.shown.show_recording(recording.id)
        document.settings.set_mix(snr_db=snr_db)
        finish_work(window)
        window.views.identification.log_action.trigger()
        finish_work(window)
        log.truth.activated.emit(log.truth.findText("stranger" if voice == "Stranger" else voice))
    window.arrangement.show_workspace("Identify")


def set_up_experiments(window: MainWindow) -> None:
    """A small grid on the sample's voices, which are written into the working folder."""
    sample = Session(FIRST_SAMPLE)
    export_takes(sample, Path("enrol"))
    for recording in sample.contents().recordings:
        voice = recording.name.partition(",")[0]
        path = Path("strangers" if voice == "Stranger" else "test", voice, "new words.wav")
        path.parent.mkdir(parents=True)
        write_wav(path, sample.samples(recording))
    window.arrangement.show_workspace("Experiments")
    form = window.experiments.view.form
    for name in ("Enrol", "Test", "Strangers"):
        form.sources[name].set_values([name.lower()])
    form.sources["Noises"].set_values(["pink"])
    form.snrs.setText("-5 0 5 10 20")
    form.method_boxes["gmm"].setChecked(True)
    window.experiments.view.run_button.click()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out-dir", type=Path, default=DOCS)
    parser.add_argument("--sizes", nargs="+", default=["1366x768"], metavar="WIDTHxHEIGHT")
    parser.add_argument("--themes", nargs="+", default=["Light"], choices=["Light", "Dark"])
    options = parser.parse_args()
    out_dir, looks = options.out_dir.absolute(), [(t, s) for t in options.themes for s in options.sizes]
    out_dir.mkdir(parents=True, exist_ok=True)
    os.environ.pop("WORKBENCH_ENCODER", None)  # as a first start has it
    pictures = {"window": set_up_inspect, "identify": set_up_identify, "experiments": set_up_experiments}
    with scratch_folder() as folder, chdir(folder), window_on(FIRST_SAMPLE) as window:
        for name, set_up in pictures.items():
            set_up(window)
            for theme, size in looks:
                window.services.theme.choose(theme)
                window.resize(*map(int, size.split("x")))
                finish_work(window)
                suffix = f"-{theme.lower()}-{size}" if len(looks) > 1 else ""
                window.grab().save(str(out_dir / f"{name}{suffix}.png"))


if __name__ == "__main__":
    main()
