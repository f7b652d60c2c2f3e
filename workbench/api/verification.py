"""Whether two recordings are of one person."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.api.arguments import FilePath, a_progress, public
from workbench.api.audio import AnyAudio, audio_of, refuse_idle_rate
from workbench.api.display import Columns, Shown, brief_table
from workbench.api.settings import Changes, SetupChoice, a_method
from workbench.engine.speakers import verification
from workbench.engine.speakers.methods import Method
from workbench.engine.support.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table


@dataclass(frozen=True, repr=False, kw_only=True)
class Verification(Shown, verification.Verification):
    """What `verify` gives. `decision` is "same", "different" or "undecided", and `method` is a name."""

    names: tuple[str, str]
    """The names of the two recordings."""

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """The log likelihood ratio on its scale. A `path` of .pdf, .svg or .png saves the figure."""
        from workbench.api import plots

        return plots.figure_of(plots.verification_plot(" and ".join(self.names), self), path)

    def _columns(self) -> Columns:
        return {
            "decision": [self.decision],
            "method": [self.method],
            "log_likelihood_ratio": [self.log_likelihood_ratio],
        }

    def _table(self) -> "Table":
        return brief_table(" and ".join(self.names), self._columns(), [self.sentence])


@public
def verify(
    first: AnyAudio,
    second: AnyAudio,
    *,
    rate: float | None = None,
    method: str | Method | None = None,
    preset: str | None = None,
    changes: Changes | None = None,
    models: FilePath | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Say whether two recordings are of the same person, with a calibrated log likelihood ratio.

    Args:
        first: Any audio that `load` takes, with one voice in it.
        second: The other recording. The order does not matter.
        rate: The sample rate in Hz of any array that is given without one.
        method: One of `methods()`, by name. Without it, the default one.
        preset: "default" or "paper".
        changes: Parameters to change, such as `{"decision.strictness": 1}`.
        models: The folder that `workbench train` wrote, in place of the shipped models.
        progress: Called with the share that is done. It may raise `Cancelled`.
    """
    refuse_idle_rate(rate, first, second)
    chosen, setup = a_method(method), SetupChoice.checked(preset, changes, models).setup()
    one, other = audio_of("first", first, rate, lent=True), audio_of("second", second, rate, lent=True)
    answer = verification.verify(
        one.samples, other.samples, setup, method=chosen, progress=a_progress(progress)
    )
    return Verification(**vars(answer), names=(one.name, other.name))
