"""The figures of results, in the style of the experiments' own."""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.api.arguments import a_path
from workbench.api.overview import MOST_COLUMNS, SpectrogramOverview, overview_of
from workbench.engine.analysis.grid import FRAME_RATE_HZ, times_s
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Flags, Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.speakers.decision import Identification
from workbench.engine.speakers.explanation import PairwiseEvidence, pairwise_evidence
from workbench.engine.speakers.turns.timeline import overlaps
from workbench.engine.speakers.turns.turn import Turn, talking_times_s
from workbench.engine.speakers.verification import DECIDING_LOG_RATIO, Verification
from workbench.engine.speakers.wording import percent
from workbench.engine.storage.state import Speaker
from workbench.engine.study.experiments.rendering import Ink, plot_style, save_figure
from workbench.engine.support.names import printable

Drawing = Callable[[Figure, Ink], object]

_INCHES = (8.0, 5.0)
_RANGE_DB = 70
_MOST_RANKED = 8
_MOST_NAMED_BARS = 30
_LONGEST_NAME = 24
_TITLE_LETTERS = 80


class _ShownOnce(Figure):
    """A notebook shows both a cell's last value and each figure that is open. This one it shows once."""

    def _ipython_display_(self) -> None:
        from IPython.display import display_png
        from matplotlib import pyplot

        picture = io.BytesIO()
        self.savefig(picture, format="png")
        display_png(picture.getvalue(), raw=True)
        pyplot.close(self)


def figure_of(drawing: Drawing, path: object) -> Figure:
    """Saved if there is a `path`. Otherwise it is pyplot's, so that `pyplot.show()` and notebooks show it."""
    target, ink = None if path is None else a_path("path", path), Ink()
    with plot_style(ink):
        if target is None:
            from matplotlib import pyplot

            figure = pyplot.figure(figsize=_INCHES, layout="constrained", FigureClass=_ShownOnce)
        else:
            figure = _ShownOnce(_INCHES, layout="constrained")
        drawing(figure, ink)
        if target is not None:
            save_figure(figure, target)
    return figure


def waveform_plot(name: str, signal: Signal) -> Drawing:
    """The waveform above the spectrogram."""

    def draw(figure: Figure, ink: Ink) -> None:
        above, below = figure.subplots(2, sharex=True, height_ratios=(1, 2.5))
        step = math.ceil(len(signal) / MOST_COLUMNS)
        starts = np.arange(0, len(signal), step)
        stretches = (signal[start : start + step] for start in starts.tolist())
        lowest, highest = np.transpose([(each.min(), each.max()) for each in stretches])
        above.fill_between(starts / SAMPLE_RATE_HZ, lowest, highest, color=ink.series[0], linewidth=0.5)
        above.set_ylabel("Amplitude")
        _draw_spectrogram(below, overview_of(signal))
        below.set_xlabel("Time (s)")
        _entitle(figure, name)

    return draw


def tracks_plot(name: str, tracks: Tracks, overview: SpectrogramOverview) -> Drawing:
    """The spectrogram, F0, CM and the usable frames, on one time axis."""

    def draw(figure: Figure, ink: Ink) -> None:
        spectrogram, f0, cm, usable = figure.subplots(4, sharex=True, height_ratios=(4, 2, 1.5, 0.8))
        step = overview.step
        _draw_spectrogram(spectrogram, overview)
        voiced_hz = np.where(tracks.voiced, tracks.f0_hz, np.nan)
        f0.plot(tracks.time_s[::step], voiced_hz[::step], ".", color=ink.series[1], markersize=2.5)
        f0.set(ylabel="F0 (Hz)", ylim=(0, 1.1 * float(tracks.f0_hz[tracks.voiced].max(initial=200))))
        cm.fill_between(tracks.time_s[::step], _means(tracks.cm, step), color=ink.series[0], linewidth=0)
        cm.set(ylabel="Reliability\n(CM)", ylim=(0, 1.05), yticks=(0, 1))
        for row, labels in enumerate((tracks.usable_tree, tracks.usable_knn)):
            height = row + 0.8 * _means(labels, step)
            usable.fill_between(
                tracks.time_s[::step], row, height, step="mid", color=ink.series[2], linewidth=0
            )
        usable.set_yticks((0.4, 1.4), ("tree", "k-NN"))
        usable.set(ylabel="Usable", xlabel="Time (s)", ylim=(-0.1, 1.9))
        usable.grid(False, axis="y")
        figure.align_ylabels()
        _entitle(figure, name)

    return draw


def decision_plot(title: str, notes: Sequence[str], found: Identification) -> Drawing:
    """The leaders' scores and probabilities, and where in the audio the first won their lead."""

    def draw(figure: Figure, ink: Ink) -> None:
        _entitle(figure, title)
        figure.supxlabel(" ".join(notes), fontsize="medium")
        if not found.ranking:
            figure.text(0.5, 0.5, "No frame counted, so no one is ranked.", ha="center")
            return
        evidence = None if found.decision == "too_little_speech" else pairwise_evidence(found)
        top = ["scores", "probabilities" if found.probabilities else "scores"]
        layout: Any = [top, ["lead", "lead"]] if evidence else [top]
        axes = figure.subplot_mosaic(layout)
        _draw_ranking(axes["scores"], axes.get("probabilities"), found, ink)
        if evidence:
            _draw_lead(axes["lead"], evidence, ink)
        else:
            figure.set_figheight(0.65 * _INCHES[1])

    return draw


def verification_plot(title: str, answer: Verification) -> Drawing:
    """The log likelihood ratio, on a scale whose middle is undecided."""

    def draw(figure: Figure, ink: Ink) -> None:
        axes, reach = figure.subplots(), max(1.15 * abs(answer.log_likelihood_ratio), 4 * DECIDING_LOG_RATIO)
        axes.axvspan(-DECIDING_LOG_RATIO, DECIDING_LOG_RATIO, color=ink.series[-1], alpha=0.2, linewidth=0)
        axes.barh(0, answer.log_likelihood_ratio, 0.5, color=ink.series[0])
        for place, text in ((-0.65 * reach, "two people"), (0, "undecided"), (0.65 * reach, "one person")):
            axes.text(place, 0.55, text, ha="center")
        axes.set(xlabel="Log likelihood ratio", xlim=(-reach, reach), ylim=(-0.6, 0.9), yticks=[])
        figure.supxlabel(textwrap.fill(answer.sentence, _TITLE_LETTERS), fontsize="medium")
        figure.set_figheight(0.5 * _INCHES[1])
        _entitle(figure, title)

    return draw


def turns_plot(title: str, turns: Sequence[Turn], duration_s: float) -> Drawing:
    """A row of bars for each voice, in colour if it is enrolled, and a band wherever two speak at once."""

    def draw(figure: Figure, ink: Ink) -> None:
        axes, times_s = figure.subplots(), talking_times_s(turns)
        for row, voice in enumerate(times_s):
            own = [turn for turn in turns if turn.speaker == voice]
            bars = [(turn.start_s, turn.stop_s - turn.start_s) for turn in own]
            axes.broken_barh(bars, (row - 0.35, 0.7), color=ink.series[0 if own[0].enrolled else -1], lw=0)
        if bands := [(start_s, stop_s - start_s) for start_s, stop_s in overlaps(turns)]:
            all_rows = -0.5, len(times_s)
            axes.broken_barh(bands, all_rows, color=ink.series[1], alpha=0.3, lw=0, label="two at once")
            figure.legend(loc="outside lower right")
        _name_rows(axes, list(times_s))
        totals = axes.secondary_yaxis("right")
        totals.set_yticks(range(len(times_s)), [f"{time_s:,.0f} s" for time_s in times_s.values()])
        axes.set(xlabel="Time (s)", xlim=(0, duration_s))
        figure.set_figheight(min(1.6 + 0.35 * len(times_s), 1.2 * _INCHES[1]))
        _entitle(figure, title)

    return draw


def speakers_plot(title: str, speakers: Sequence[Speaker]) -> Drawing:
    """A bar for each person's audio, or for many people a histogram."""

    def draw(figure: Figure, ink: Ink) -> None:
        axes, durations_s = figure.subplots(), [each.duration_s for each in speakers]
        if len(speakers) > _MOST_NAMED_BARS:
            axes.hist(durations_s, "auto", color=ink.series[0], rwidth=0.9)
            axes.set_ylabel("People")
        else:
            axes.barh(range(len(speakers)), durations_s, 0.7, color=ink.series[0])
            _name_rows(axes, [each.name for each in speakers])
            figure.set_figheight(min(1.5 + 0.25 * len(speakers), 1.2 * _INCHES[1]))
        axes.set_xlabel("Enrolled audio (s)")
        _entitle(figure, title)

    return draw


def _draw_spectrogram(axes: Axes, overview: SpectrogramOverview) -> None:
    column_s, loudest_db = overview.step / FRAME_RATE_HZ, float(overview.levels_db.max())
    extent = (-column_s / 2, (len(overview.levels_db) - 0.5) * column_s, 0, SAMPLE_RATE_HZ / 2000)
    levels_db = overview.levels_db.T
    axes.imshow(levels_db, "Greys", aspect="auto", vmin=loudest_db - _RANGE_DB, origin="lower", extent=extent)
    axes.set(ylabel="Frequency (kHz)", xlim=(0, overview.duration_s))
    axes.grid(False)


def _draw_ranking(scores: Axes, probabilities: Axes | None, found: Identification, ink: Ink) -> None:
    """Scores are dots, since their zero means nothing. Only someone who is named stands out in colour."""
    ranked = found.ranking[:_MOST_RANKED]
    names = [candidate.speaker for candidate in ranked]
    colours = [ink.series[0] if name == found.speaker else ink.series[-1] for name in names]
    scores.scatter([candidate.score for candidate in ranked], range(len(ranked)), c=colours, zorder=2)
    is_cut = len(found.ranking) > len(ranked)
    scores.set_xlabel(f"Score, for the first {len(ranked)} of {len(found.ranking):,}" if is_cut else "Score")
    _name_rows(scores, [*names, "(not enrolled)"] if probabilities else names)
    scores.grid(True, axis="y")
    if probabilities is None or found.nobody_probability is None:
        return
    shares = dict(enumerate(found.probabilities[: len(ranked)]))  # by row
    shares[len(ranked)] = found.nobody_probability
    colours.append(ink.series[-1])
    percents = [100 * share for share in shares.values()]
    bars = probabilities.barh(list(shares), percents, 0.7, color=[colours[row] for row in shares])
    probabilities.bar_label(bars, list(map(percent, shares.values())), padding=3)
    probabilities.set(xlabel="Probability (%)", xlim=(0, 115), xticks=range(0, 101, 25))
    probabilities.set(yticks=[], ylim=scores.get_ylim())


def _draw_lead(axes: Axes, evidence: PairwiseEvidence, ink: Ink) -> None:
    step = math.ceil(len(evidence.frames) / MOST_COLUMNS)
    at_s, lead = times_s(evidence.frames[::step]), evidence.running_lead[::step]
    axes.fill_between(at_s, np.maximum(lead, 0), color=ink.series[0], alpha=0.25, linewidth=0)
    axes.fill_between(at_s, np.minimum(lead, 0), color=ink.series[1], alpha=0.25, linewidth=0)
    axes.plot(at_s, lead, color=ink.text, linewidth=1)
    axes.set_title(
        f"How the lead of {_short(evidence.winner)} over {_short(evidence.rival)} built up", loc="left"
    )
    axes.set(xlabel="Time (s)", ylabel="Lead in score", xlim=(0, evidence.frames.stop / FRAME_RATE_HZ))


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(_short, names)))
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.grid(False, axis="y")


def _entitle(figure: Figure, title: str) -> None:
    figure.suptitle(textwrap.fill(printable(title), _TITLE_LETTERS), fontweight="bold")


def _means(values: Floats | Flags, step: int) -> Floats:
    """Of each `step` frames."""
    starts = np.arange(0, len(values), step)
    means: Floats = np.add.reduceat(values, starts, dtype=np.float64) / np.diff(starts, append=len(values))
    return means


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
