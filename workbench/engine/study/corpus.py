"""Which audio belongs to which speaker."""

from os import PathLike
from pathlib import Path

from workbench.engine.audio.utterances import Utterance
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.layouts.folders import LAYOUT_ADVICE, list_folders
from workbench.engine.study.layouts.kaldi import AUDIO_TABLE, kaldi_table, list_kaldi
from workbench.engine.study.layouts.listing import (
    Listing,
    files_under,
    is_named_as_audio,
    sift,
    visible_entries,
)
from workbench.engine.study.layouts.manifest import COMMON_VOICE_TABLE, is_manifest, list_manifest
from workbench.engine.study.layouts.trees import list_tree
from workbench.engine.support.skipping import Skipped, warn_of

Corpus = dict[str, list[Utterance]]

_MOST_LISTS_NAMED = 6


def read_corpus(source: str | PathLike[str]) -> Corpus:
    """Each speaker's utterances, for `read_audio`: paths, or `Excerpt`s where the corpus gives times.

    `source` is as for `list_corpus`. Whatever is left out is named in a `SkippedWarning`.
    """
    listing = list_corpus(source)
    warn_of(listing.skipped)
    return listing.by_speaker()


def list_corpus(source: str | PathLike[str]) -> Listing:
    """A manifest, a folder for each speaker, or a Kaldi, Common Voice, LibriSpeech, TIMIT or VCTK folder.

    No audio is decoded.
    """
    source = Path(source)
    try:
        if source.is_dir():
            listing = _list_folder(source)
        elif table := kaldi_table(source):
            listing = list_kaldi(table)
        elif is_named_as_audio(source) and source.exists():
            raise WorkbenchError(f"{source} is one recording, not a corpus. {LAYOUT_ADVICE}.")
        else:
            listing = list_manifest(source)
    except OSError as error:
        raise WorkbenchError(f"Cannot read {error.filename}: {error.strerror}.") from error
    listing.group_by_file()
    return _not_empty(listing, source)


def list_one_speaker(name: str, folder: Path) -> Listing:
    """All the audio under `folder`, as this person's."""
    audio, skipped = audio_files(folder)
    return _not_empty(Listing.of_speaker(name, audio, skipped), folder)


def audio_files(folder: Path) -> tuple[list[Path], list[Skipped]]:
    """The audio files at any depth, and the other files that the user should hear of."""
    return sift(files_under(folder))


def is_one_speakers_folder(folder: Path) -> bool:
    """It holds files, and neither folders nor a list that might name other people. No audio is opened."""
    entries = visible_entries(folder)
    if not entries or any(each.is_dir() or each.name == AUDIO_TABLE for each in entries):
        return False
    return not any(map(is_manifest, entries))


def _not_empty(listing: Listing, source: Path) -> Listing:
    if not listing.entries:
        raise WorkbenchError(" ".join([f"{source} holds no audio files.", *map(str, listing.skipped[-1:])]))
    return listing


def _list_by_manifest(folder: Path, manifest: Path) -> Listing:
    """The user named the folder, so they are told of audio in it that the manifest leaves out."""
    listing = list_manifest(manifest)
    listed = {path.absolute() for path in listing.inputs()}
    others, _ = sift(path for path in files_under(folder) if path.absolute() not in listed)
    if others:
        more = f" and {len(others) - 1:,} more" if len(others) > 1 else ""
        listing.skip(f"{others[0]}{more}", f"Only what {manifest.name} lists is read from {folder}.")
    return listing


def _list_folder(folder: Path) -> Listing:
    if (folder / AUDIO_TABLE).exists():
        return list_kaldi(folder / AUDIO_TABLE)
    if is_manifest(validated := folder / COMMON_VOICE_TABLE):
        manifests = [validated]  # the tables beside it are its subsets, or clips that no one has approved
    else:
        manifests = list(filter(is_manifest, visible_entries(folder)))
    if len(manifests) == 1:
        return _list_by_manifest(folder, manifests[0])
    files = [] if manifests else list(files_under(folder))
    if lists := manifests or [path for path in files if path.name in (AUDIO_TABLE, COMMON_VOICE_TABLE)]:
        names = ", ".join(str(path.relative_to(folder)) for path in lists[:_MOST_LISTS_NAMED])
        raise WorkbenchError(f"{folder} holds lists of files ({names}). Name the one that you mean.")
    audio, skipped = sift(files)
    listing = list_tree(audio) or list_folders(folder, audio, skipped)
    listing.skipped += skipped  # after whole people, who matter more
    return listing
