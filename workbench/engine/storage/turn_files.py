"""Turns to and from RTTM, TextGrid, Audacity's labels and CSV."""

from collections.abc import Collection, Sequence
from pathlib import Path

from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.turns.timeline import parts_within, without_doubling
from workbench.engine.speakers.turns.turn import Turn, talking_times_s
from workbench.engine.storage.annotations import RTTM_SUFFIX, read_tiers
from workbench.engine.storage.label_lines import write_audacity_labels
from workbench.engine.storage.praat_files import write_textgrid
from workbench.engine.storage.rttm import read_rttm, write_rttm
from workbench.engine.support.names import clean_name
from workbench.engine.support.spreadsheet import unguarded, write_csv

TURN_FORMATS = {RTTM_SUFFIX: "RTTM", ".TextGrid": "TextGrid", ".txt": "Audacity Labels", ".csv": "CSV"}
"""By their suffixes."""
TURN_COLUMNS = ("speaker", "start_s", "end_s", "enrolled")
MOST_REFERENCE_VOICES = 200


def write_turns(
    path: Path, turns: Sequence[Turn], recording: str, duration_s: float, enrolled: Collection[str] = ()
) -> None:
    """In the one of `TURN_FORMATS` that the suffix of `path` stands for.

    Args:
        path: The file to write, whole or not at all.
        turns: In order of time.
        recording: Its name, for RTTM.
        duration_s: Its length, for a TextGrid.
        enrolled: Everyone who is, so that RTTM can keep names apart that differ only in underscores.
    """
    suffix = path.suffix.lower()
    if suffix == RTTM_SUFFIX:
        write_rttm(path, turns, recording, enrolled)
    elif suffix == ".textgrid":
        tiers = [Tier(voice, _labels(turns, voice)) for voice in talking_times_s(turns)]
        write_textgrid(path, tiers or [Tier("speech", ())], duration_s)  # Praat needs a tier
    elif suffix == ".txt":
        write_audacity_labels(path, Tier("turns", _labels(turns)))
    elif suffix == ".csv":
        write_csv(path, [TURN_COLUMNS, *turn_rows(turns)])
    else:
        raise WorkbenchError(f"The name must end in one of {', '.join(TURN_FORMATS)}, unlike {path}.")


def turn_rows(turns: Sequence[Turn]) -> list[tuple[str, float, float, int]]:
    """The values of `TURN_COLUMNS` for each turn, to a millisecond."""
    return [
        (turn.speaker, round(turn.start_s, 3), round(turn.stop_s, 3), int(turn.enrolled)) for turn in turns
    ]


def read_turns(path: Path, recording: str, enrolled: Collection[str] = ()) -> tuple[Turn, ...]:
    """From RTTM, or from any file of labels that has a tier for each speaker or their names as its texts.

    Args:
        path: The file. Its suffix tells the format.
        recording: The name of the one whose turns are wanted, where an RTTM has several.
        enrolled: The enrolled people, whose turns are marked so.

    Returns:
        The turns in order of time. Those of one voice that overlap are one, and points are left out.
    """
    is_rttm = path.suffix.lower() == RTTM_SUFFIX
    listed = read_rttm(path, recording, enrolled) if is_rttm else _turns_in(read_tiers(path))
    turns = without_doubling(
        Turn(turn.start_s, turn.stop_s, turn.speaker, turn.speaker in enrolled)
        for turn in listed
        if turn.start_s < turn.stop_s
    )
    voice_count = len(talking_times_s(turns))
    if not voice_count:
        raise WorkbenchError(f"{path} holds no turn that lasts any time.")
    if voice_count > MOST_REFERENCE_VOICES:
        raise WorkbenchError(
            f"{path} names {voice_count:,} speakers, and the limit is {MOST_REFERENCE_VOICES}."
            " Are its labels words rather than names?"
        )
    return turns


def read_reference(
    path: Path, recording: str, duration_s: float, enrolled: Collection[str] = ()
) -> tuple[Turn, ...]:
    """As `read_turns`, but only what lies within a recording of this length."""
    turns = read_turns(path, recording, enrolled)
    if within := tuple(part for turn in turns for part in parts_within(turn, [(0.0, duration_s)])):
        return within
    raise WorkbenchError(f"{path} has no turn within the {duration_s:.1f} s of this recording.")


def _labels(turns: Sequence[Turn], voice: str | None = None) -> tuple[Label, ...]:
    return tuple(
        Label(turn.start_s, turn.stop_s, turn.speaker) for turn in turns if voice in (None, turn.speaker)
    )


def _turns_in(tiers: Sequence[Tier]) -> list[Turn]:
    """The texts are the names in a lone tier, or in one called `speaker`. Otherwise each tier is a person."""
    naming = [tier for tier in tiers if tier.name.casefold() in ("speaker", "speakers")] or tiers
    return [
        Turn(start_s, stop_s, clean_name(unguarded(text) if len(naming) == 1 else tier.name))
        for tier in naming
        for start_s, stop_s, text in tier.labels
        if text
    ]
