"""The command that says whether two recordings are of one person."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import AudioTrack, Changes, Channel, MethodName, Models, Preset, chosen_settings
from workbench.cli.terminal import progress_bar, report
from workbench.engine.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.engine.speakers.setup import Setup


def verify(
    audio: Annotated[list[Path] | None, typer.Argument(metavar="[A B]")] = None,
    trials: Annotated[
        Path | None, typer.Option(metavar="LIST", help="A VoxCeleb or Kaldi trial list.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Receives a row for each trial.")
    ] = None,
    audio_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the list's audio is.")] = None,
    method: MethodName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    channel: Channel = None,
    track: AudioTrack = None,
    preset: Preset = None,
    changes: Changes = None,
    models: Models = None,
) -> None:
    """Say whether two recordings are of the same person, or score a list of such trials."""
    from workbench.engine.audio.reading import read_audio
    from workbench.engine.speakers import verification

    setup = chosen_settings(preset, changes, models).setup()
    if trials and out and not audio:
        _score_list(trials, out, audio_dir, setup, method, as_json, channel=channel, track=track)
        return
    if trials or out or audio_dir or not audio or len(audio) != 2:
        raise WorkbenchError("verify takes either two audio files, or --trials LIST with --out FILE.csv.")
    first, second = (read_audio(path, channel=channel, track=track) for path in audio)
    answer = verification.verify(first, second, setup, method=method)
    if as_json:
        print(json.dumps({"files": list(map(str, audio)), **asdict(answer), "sentence": answer.sentence}))
    else:
        ratio = f"Log likelihood ratio {answer.log_likelihood_ratio:.2f}"
        print(f"{answer.sentence} {ratio}, by {answer.method}.")


def _score_list(
    path: Path,
    out: Path,
    audio_dir: Path | None,
    setup: "Setup",
    method: str | None,
    as_json: bool,
    *,
    channel: int | None,
    track: int | None,
) -> None:
    import numpy as np

    from workbench.engine.files import refuse_overwriting, require_suffix
    from workbench.engine.speakers.verification import verify_pairs
    from workbench.engine.study.detection_metrics import detection_metrics
    from workbench.engine.study.experiments.metrics import TARGET_PRIOR
    from workbench.engine.study.trial_lists import read_trial_list, write_answers

    require_suffix(out, ".csv")
    listed = read_trial_list(path, audio_dir)
    refuse_overwriting(out, [path, *listed.files()])
    for note in listed.notes:
        report(note)
    with progress_bar("Verifying") as progress:
        names = [(pair.first, pair.second) for pair in listed.pairs]
        read = partial(listed.read, channel=channel, track=track)
        answers = verify_pairs(names, read, setup, method=method, progress=progress)
    write_answers(out, listed.pairs, answers)

    ratios = np.array([each.log_likelihood_ratio for each in answers])
    targets, nontargets = (ratios[[pair.same is label for pair in listed.pairs]] for label in (True, False))
    metrics = detection_metrics(targets, nontargets) if len(targets) and len(nontargets) else None
    undecided = sum(each.decision == "undecided" for each in answers)
    if as_json:
        counts = {"method": answers[0].method, "trials": len(answers), "undecided": undecided}
        print(json.dumps(counts | (metrics._asdict() if metrics else {})))
        return
    print(f"{out}: {len(answers):,} trials by {answers[0].method}, {undecided:,} undecided")
    if metrics:
        costs = f"minDCF {metrics.min_dcf:.3f} (target prior {TARGET_PRIOR}), Cllr {metrics.cllr:.3f}"
        print(f"EER {100 * metrics.equal_error_rate:.2f}%, {costs}")
