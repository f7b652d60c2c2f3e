"""Methods of a researcher's own."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.api.arguments import (
    FilePath,
    a_path,
    a_progress,
    is_path,
    job_count,
    public,
    telling_of_skips,
    wrong,
)
from workbench.api.audio import AnyAudio, noise_of
from workbench.api.display import Columns, Shown, brief_table, skipped_notes
from workbench.api.people import AnyCorpus, as_utterances, people_of, several_sounds
from workbench.api.settings import Changes, SetupChoice, a_method
from workbench.engine.arrays import Floats
from workbench.engine.audio.reading import read_audio
from workbench.engine.speakers import registry
from workbench.engine.speakers.backend.store import backend_name, calibrations
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.scorers.embedding import Embed
from workbench.engine.speakers.scorers.protocol import Scorer
from workbench.engine.study.corpus import list_one_speaker
from workbench.engine.support.progress import Progress, part_of
from workbench.engine.support.skipping import Skipped

if TYPE_CHECKING:
    from workbench.engine.study.experiments.tables import Table


@public
def methods() -> dict[str, Method]:
    """Every method by its name: the built-in ones, those of installed packages, and those registered."""
    return registry.all_methods()


@public
def register(
    name: str, source: Embed | Scorer | Method, *, version: str | int | None = None, description: str = ""
) -> Method:
    """Add a method to these functions, to their workers, and to the commands and the window of `main`.

    Args:
        name: Up to 40 letters, digits and `_.+-`. Registering a name again replaces that method.
        source: A function from mono float32 samples at 16 kHz to a vector, a `Scorer`, or a `Method`.
        version: A function's version. Stored models, trials and the calibration are dropped when it changes.
            Without one, the function is known by its vectors for two fixed sounds.
        description: One line, for lists of methods. Without it, the first line of the docstring.

    Returns:
        The method. It ranks, and names nobody until it has been calibrated.
    """
    return registry.register(name, source, version=version, description=description)


@dataclass(frozen=True, repr=False)
class Calibration(Shown):
    """What `calibrate` did."""

    method: str
    """The name of the method."""
    speakers: int
    """How many people it was calibrated on."""
    path: Path
    """The file in the data folder that keeps it."""
    skipped: tuple[Skipped, ...]
    """What was left out of the corpus, as pairs of an item and the reason."""
    notes: tuple[str, ...]

    def _columns(self) -> Columns:
        return {"method": [self.method], "path": [str(self.path)], "speakers": [self.speakers]}

    def _table(self) -> "Table":
        return brief_table("Calibrated", self._columns(), [*skipped_notes(self.skipped), *self.notes])


@telling_of_skips
@public
def calibrate(
    method: str | Method,
    corpus: AnyCorpus,
    *,
    noises: AnyAudio | Iterable[AnyAudio] | None = None,
    rate: float | None = None,
    preset: str | None = None,
    changes: Changes | None = None,
    models: FilePath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Teach a method of your own when to give a name. It is kept in the data folder, for every later run.

    The corpus's people enrol and speak again in simulated rooms, noises and lines, which takes minutes.

    Args:
        method: Its name, or what `register` returned.
        corpus: As `enrol` takes: 12 or more people with at least 4 s of clean speech each, and better
            a hundred with 20 s. They should be people whom you will neither enrol nor test.
        noises: Any audio, or folders of it, to add to the generated noises and the corpus's own babble.
        rate: The sample rate in Hz of any array that is given without one.
        preset: "default" or "paper", if the method reads the analysis's parameters.
        changes: Parameters to change, if it reads them.
        models: The folder that `workbench train` wrote, in place of the shipped models.
        jobs: The worker processes, or -1 for one on each core. The result does not depend on it.
        progress: Called with the share that is done. It may raise `Cancelled`.
    """
    from workbench.engine.study.training import backend  # these import SciPy and scikit-learn
    from workbench.engine.study.training.material import load_material
    from workbench.engine.study.training.vetting import vetted

    chosen, setup = a_method(method), SetupChoice.checked(preset, changes, models).setup()
    if registry.is_built_in(chosen) or chosen.calibrated_as:  # before the corpus is read
        advice = f"'{chosen.name}' has a built-in back end, which `workbench train` rebuilds."
        raise wrong("method", "a method of your own", method, advice)
    workers, report = job_count(jobs), a_progress(progress)
    people = people_of("corpus", corpus, rate)
    sounds = [sound for each in several_sounds(noises) for sound in _noises_in(each, rate, people.skipped)]
    with tempfile.TemporaryDirectory() as scratch:
        usable, unusable = vetted(as_utterances(people, Path(scratch)), part_of(report, 0, 0.02))
        material = load_material(usable, None, sounds, jobs=workers)
    backend.calibrate(chosen, material, setup, progress=part_of(report, 0.02, 1))
    path = calibrations().folder / f"{backend_name(chosen)}.npz"
    return Calibration(chosen.name, len(usable), path, (*people.skipped, *unusable), tuple(people.notes))


def _noises_in(given: object, rate: object, skipped: list[Skipped]) -> list[Floats]:
    if not (is_path(given) and a_path("noises", given).is_dir()):
        return [noise_of(given, rate).samples]
    listing = list_one_speaker("noise", a_path("noises", given))
    skipped += listing.skipped
    return [read_audio(entry.utterance) for entry in listing.entries]
