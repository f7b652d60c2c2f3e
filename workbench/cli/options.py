"""Options that several commands take."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.engine.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.api.settings import SetupChoice

ROOM_HELP = "A reverberation time, or an impulse response."
DISTANCE_HELP = "From the microphone, in a simulated room. 1 if not given."
TALKER_HELP = "A second talker: a recording, or a corpus to draw one from."
TIR_HELP = "Speech power over the second talker's. 0 if not given."
CODEC_HELP = "telephone, gsm, opus or mp3."

AudioFiles = Annotated[list[Path], typer.Argument(metavar="AUDIO...")]
SessionFile = Annotated[Path, typer.Argument(metavar="SESSION")]
CorpusPath = Annotated[
    Path,
    typer.Argument(metavar="CORPUS", help="A CSV manifest with path and speaker columns, or a folder."),
]
MethodName = Annotated[str | None, typer.Option(metavar="NAME", help="`workbench methods` lists them.")]
Preset = Annotated[str | None, typer.Option(metavar="paper|default", help="The parameters to start from.")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter. Repeatable.")
]
Channel = Annotated[
    int | None, typer.Option(metavar="N", help="Use only this channel, counted from 1, not the downmix.")
]
AudioTrack = Annotated[
    int | None,
    typer.Option(metavar="N", help="Use this audio track, counted from 1, not the default one with sound."),
]
Models = Annotated[Path | None, typer.Option(metavar="DIR", help="Use the output of `workbench train`.")]


def parse_changes(changes: Sequence[str] | None) -> dict[str, str]:
    """The text of each `--set NAME=VALUE`, by its name."""
    values: dict[str, str] = {}
    for change in changes or ():
        name, equals, value = (part.strip() for part in change.partition("="))
        if not equals:
            raise WorkbenchError(f"--set takes NAME=VALUE, not '{change}'.")
        if name in values:
            advice = f"To compare values, use `workbench evaluate --sweep {name}={values[name]},{value}`."
            raise WorkbenchError(f"--set gives {name} twice. {advice}")
        values[name] = value
    return values


def chosen_settings(preset: str | None, changes: Sequence[str] | None, models: Path | None) -> "SetupChoice":
    """What --preset, --set and --models ask for."""
    from workbench.api.settings import SetupChoice

    return SetupChoice(preset, parse_changes(changes), models)
