"""The table of commands."""

import difflib
from pathlib import Path
from typing import Annotated

import typer

from workbench import __version__
from workbench.cli import (
    diarisation,
    encoder,
    experiments,
    mixing,
    models,
    sound,
    speakers,
    takes,
    verification,
)
from workbench.cli.terminal import report
from workbench.engine.errors import WorkbenchError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"Speaker Workbench {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Speaker identification in noise. `workbench [AUDIO | SESSION]` opens the window."""


@app.command(hidden=True)
def window(file: Annotated[Path | None, typer.Argument(metavar="[AUDIO | SESSION]")] = None) -> None:
    """Open the window."""
    if file is not None and not file.exists():
        raise WorkbenchError(
            f"{file} is neither a file nor a command. `workbench --help` lists the commands."
        )
    from workbench.gui.shell.launch import run_window

    raise typer.Exit(run_window(file))


for _command in (
    speakers.enrol,
    speakers.identify,
    verification.verify,
    diarisation.diarise,
    takes.export,
    mixing.mix,
    sound.analyse,
    experiments.evaluate,
    experiments.report,
    models.train,
    models.methods,
    models.parameters,
    encoder.encoder,
):
    app.command()(_command)


def run_command(arguments: list[str]) -> int:
    """Its exit status. A first argument that is no command is a file for the window."""
    commands = {command.callback.__name__ for command in app.registered_commands if command.callback}
    if not (arguments[0] in commands or arguments[0].startswith("-")):
        _refuse_mistyped(arguments[0], len(arguments) > 1, commands - {"window"})
        arguments = ["window", *arguments]
    try:
        return int(app(arguments, prog_name="workbench", standalone_mode=False) or 0)
    except typer.TyperException as error:
        report(error.format_message())
        return 2
    except typer.Abort:
        return 130


def _refuse_mistyped(word: str, has_arguments: bool, commands: set[str]) -> None:
    """The window takes one file, so a bare word is meant as a command unless it is that file."""
    if word.replace("-", "").isalpha() and (has_arguments or not Path(word).exists()):
        nearest = difflib.get_close_matches(word.lower(), commands, n=1)
        advice = f"Did you mean `workbench {nearest[0]}`?" if nearest else "`workbench --help` lists them."
        raise WorkbenchError(f"There is no such command as '{word}'. {advice}")
