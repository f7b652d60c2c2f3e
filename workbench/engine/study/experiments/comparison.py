"""Whether a rerun came out the same."""

from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.trials import Trial


def compare(recorded: Result, rerun: Result) -> tuple[bool, str]:
    """Every recorded trial must have the very same scores and outcome. The text says so, or why not."""
    differing = total = 0
    for plan in recorded.experiment.conditions:
        new = {(trial.probe, trial.rival): _outcome(trial) for trial in rerun.trials(plan)}
        for trial in recorded.trials(plan):
            total += 1
            differing += _outcome(trial) != new.get((trial.probe, trial.rival))
    if not differing:
        return True, f"All {total} trials of {recorded.path.name} came out the same."
    then, now = recorded.experiment.provenance, rerun.experiment.provenance
    changed = [name.removesuffix("_digest") for name, value in then if value != getattr(now, name)]
    before, after = recorded.experiment.method_digests, rerun.experiment.method_digests
    changed += [f"the method {name}" for name, digest in before.items() if digest != after.get(name)]
    cause = f"Changed since: {', '.join(changed)}" if changed else "Another processor can round differently"
    return False, f"{differing} of the {total} trials of {recorded.path.name} came out differently. {cause}."


def _outcome(trial: Trial) -> Trial:
    """Without its cell's key, and without the scores of all, which release 0.2.0 did not keep."""
    return trial._replace(cell="", scores=None)
