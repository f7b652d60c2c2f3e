"""Training the models on a user's own corpus, all or nothing."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.engine.audio.noise import GENERATED_NOISES
from workbench.engine.audio.reading import read_audio
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.setup import preset_parameters
from workbench.engine.study.corpus import audio_files, list_corpus
from workbench.engine.study.layouts.listing import Listing
from workbench.engine.study.training.material import load_material
from workbench.engine.support.parallel import DEFAULT_JOBS
from workbench.engine.support.progress import Progress, ignore_progress, part_of
from workbench.engine.support.skipping import Skipped

_VETTING_SHARE = 0.02


def retrain(
    corpora: Sequence[Path],
    noises: Sequence[Path],
    folder: Path,
    presets: Sequence[str],
    changes: Mapping[str, Any],
    *,
    development: Path | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> tuple[list[Skipped], list[str]]:
    """`noises` are files or folders. Any models in `folder` stay until all the new ones are made.

    `development` is a second corpus, for all but the UBMs, CM and the usable labels.
    Returns what was skipped, and the notes on how the corpora were read.
    """
    from workbench.engine.study.training.shipped import train_shipped_models  # it imports sklearn
    from workbench.engine.study.training.vetting import vetted

    for preset in presets:
        preset_parameters(preset, changes)  # a wrong one is refused before the corpus is read
    listings = list(map(list_corpus, corpora))
    corpus = Listing([entry for each in listings for entry in each.entries]).by_speaker()
    skipped = [item for each in listings for item in each.skipped]
    noise_paths = []
    for given in noises:
        if str(given) in GENERATED_NOISES and not given.exists():
            continue  # they always take part
        files, others = audio_files(given) if given.is_dir() else ([given], [])
        if not files:
            raise WorkbenchError(f"{given} holds no audio files.")
        noise_paths += files
        skipped += others
    corpus, unusable = vetted(corpus, part_of(progress, 0, _VETTING_SHARE))
    skipped += unusable
    developing = None
    if development:
        listings.append(list_corpus(development))
        developing, unusable = vetted(listings[-1].by_speaker())
        skipped += listings[-1].skipped + unusable
    material = load_material(
        corpus, developing, list(map(read_audio, noise_paths)), seed=seed, jobs=DEFAULT_JOBS
    )
    training = part_of(progress, _VETTING_SHARE, 1)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        same_disk = folder if folder.exists() else folder.parent
        with tempfile.TemporaryDirectory(prefix=".training-", dir=same_disk) as scratch:
            train_shipped_models(material, Path(scratch), presets=presets, changes=changes, progress=training)
            for path in list(Path(scratch).glob("*/*.npz")):
                (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
                path.replace(folder / path.relative_to(scratch))
    except OSError as error:
        raise WorkbenchError(f"Cannot write to {folder}: {error.strerror}.") from error
    return skipped, [note for each in listings for note in each.notes]
