"""Which files belong to which speaker."""

from os import PathLike
from pathlib import Path

from workbench.engine.errors import WorkbenchError
from workbench.engine.study.layouts.folders import list_folders
from workbench.engine.study.layouts.kaldi import AUDIO_TABLE, list_kaldi
from workbench.engine.study.layouts.listing import Listing, files_under, is_audio, visible_entries
from workbench.engine.study.layouts.manifest import is_manifest, list_manifest
from workbench.engine.study.layouts.trees import list_tree

Corpus = dict[str, list[Path]]


def read_corpus(source: str | PathLike[str]) -> Corpus:
    return list_corpus(source).paths_by_speaker()


def list_corpus(source: str | PathLike[str]) -> Listing:
    """A CSV manifest, a Kaldi data folder, a LibriSpeech, TIMIT or VCTK tree, or a folder for each speaker.

    No audio is opened.
    """
    source = Path(source)
    try:
        if source.is_dir():
            listing = _list_folder(source)
        elif source.suffix == ".scp" and source.exists():
            listing = list_kaldi(source)
        else:
            listing = list_manifest(source)
    except FileNotFoundError:
        raise WorkbenchError(f"{source} does not exist.") from None
    except OSError as error:
        raise WorkbenchError(f"Cannot read {error.filename}: {error.strerror}.") from error
    if not listing.entries:
        causes = [f" Skipped {item}. {reason}" for item, reason in listing.skipped[:1]]
        raise WorkbenchError(f"{source} holds no audio files.{''.join(causes)}")
    return listing


def audio_files(folder: Path) -> list[Path]:
    """The audio files at any depth."""
    return list(filter(is_audio, files_under(folder)))


def is_one_speakers_folder(folder: Path) -> bool:
    """It holds audio files, and neither folders nor a list that might name other people."""
    entries = visible_entries(folder)
    return any(map(is_audio, entries)) and not any(
        each.is_dir() or each.name == AUDIO_TABLE or is_manifest(each) for each in entries
    )


def _list_folder(folder: Path) -> Listing:
    if (folder / AUDIO_TABLE).exists():
        return list_kaldi(folder / AUDIO_TABLE)
    manifests = list(filter(is_manifest, visible_entries(folder)))
    if len(manifests) == 1:
        listing = list_manifest(manifests[0])
        listing.notes.append(f"{folder} is read by its manifest, {manifests[0].name}.")
        return listing
    files = [] if manifests else list(files_under(folder))
    if lists := manifests or [path for path in files if path.name == AUDIO_TABLE]:
        names = ", ".join(str(path.relative_to(folder)) for path in lists[:6])
        raise WorkbenchError(f"{folder} holds lists of files ({names}). Name the one that you mean.")
    return list_tree(list(filter(is_audio, files))) or list_folders(folder, files)
