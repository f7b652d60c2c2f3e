"""The frame tracks of some audio."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.api.arguments import FilePath, a_path, a_progress, job_count, public
from workbench.api.audio import AnyAudio, audio_of, refuse_idle_rate
from workbench.api.display import Columns, Shown, brief_table
from workbench.api.overview import SpectrogramOverview, overview_of
from workbench.api.settings import Changes, SetupChoice
from workbench.engine.analysis import tracks
from workbench.engine.files import refuse_overwriting, require_suffix
from workbench.engine.storage.tables import track_columns, write_tracks
from workbench.engine.support.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table

_SUMMARISED = ("f0_hz", "level_db", "cm", "usable_knn_vote")


@dataclass(frozen=True, repr=False, eq=False)
class Tracks(Shown, tracks.Tracks):
    """What `analyse` gives: arrays with a value for each 10 ms frame, named as in `workbench analyse`."""

    name: str
    """The name of the audio."""
    overview: SpectrogramOverview
    files: tuple[Path, ...]

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """The spectrogram with F0, CM and the usable frames. A `path` of .pdf, .svg or .png saves it."""
        from workbench.api import plots

        return plots.figure_of(plots.tracks_plot(self.name, self, self.overview), path)

    @public
    def save(self, path: FilePath) -> None:
        """Write the CSV file that `workbench analyse` would."""
        target = a_path("path", path)
        require_suffix(target, ".csv")
        refuse_overwriting(target, self.files)
        write_tracks(target, self)

    def __len__(self) -> int:
        return len(self.time_s)

    def _columns(self) -> Columns:
        return track_columns(self)

    def _table(self) -> "Table":
        values = {name: getattr(self, name) for name in _SUMMARISED} | {"f0_hz": self.f0_hz[self.voiced]}
        columns: dict[str, list[object]] = {"track": list(values)}
        for heading, percent in (("5%", 5), ("median", 50), ("95%", 95)):
            columns[heading] = [
                np.percentile(each, percent) if len(each) else None for each in values.values()
            ]
        shares = f"{self.voiced.mean():.0%} voiced, {self.usable_knn.mean():.0%} usable"
        title = f"Tracks of {self.name}: {len(self):,} frames, {shares}"
        return brief_table(title, columns, ["F0 is over the voiced frames."])


@public
def analyse(
    audio: AnyAudio,
    rate: float | None = None,
    *,
    preset: str | None = None,
    changes: Changes | None = None,
    models: FilePath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Tracks:
    """F0, voicing, frame reliability and usable labels, for each 10 ms frame.

    Args:
        audio: Any audio that `load` takes.
        rate: The sample rate in Hz, if `audio` is an array without one.
        preset: "default" or "paper".
        changes: Parameters to change, such as `{"harmonics.count": 12}`.
        models: The folder that `workbench train` wrote, in place of the shipped models.
        jobs: The cores to use, or -1 for all. The result does not depend on it.
        progress: Called with the share that is done. It may raise `Cancelled`.
    """
    refuse_idle_rate(rate, audio)
    setup = SetupChoice.checked(preset, changes, models).setup()
    cores, report = job_count(jobs), a_progress(progress)
    heard = audio_of("audio", audio, rate, lent=True)  # the result does not hold on to the samples
    computed = tracks.compute_tracks(setup.analyse(heard.signal), jobs=cores, progress=report)
    return Tracks(**vars(computed), name=heard.name, overview=overview_of(heard.signal), files=heard.files)
