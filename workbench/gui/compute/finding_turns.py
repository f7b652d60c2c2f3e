"""The shown recording's turns, from the session if it has them and otherwise found in the background."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QTimer, Signal

from workbench import __version__
from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.registry import default_method, method_named
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.diarisation import diarise
from workbench.engine.speakers.turns.turn import Turn, talking_times_s
from workbench.engine.storage.mixes import ResolvedMix
from workbench.engine.storage.state import Sound, Speaker
from workbench.engine.storage.turns import found_turns, keep_found_turns
from workbench.engine.support.digests import digest_of
from workbench.engine.support.progress import Progress, part_of
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.judging import VerdictKeeper
from workbench.gui.compute.rosters import SharedRosters
from workbench.gui.jobs import RightOfWay
from workbench.gui.model.document import Document

_LONG_FRAMES = 60 * FRAME_RATE_HZ
_REST_MS = 300


@dataclass(frozen=True)
class FoundTurns:
    """What the analysis finds, before any corrections."""

    turns: tuple[Turn, ...]
    complete: bool = True
    """False while they are those of the part that is done."""
    obstacle: str = ""
    """Why turns cannot be found here. Those that the session holds then stand."""


class TurnFinder(Derived[FoundTurns]):
    """It uses the default method, as `workbench diarise` does, whichever one is chosen for the verdict."""

    _found_so_far = Signal(object, object)

    def __init__(
        self, document: Document, shared: SharedRosters, judge: VerdictKeeper, gives_way_to: RightOfWay
    ) -> None:
        super().__init__(document, "Finding turns", gives_way_to)
        self._document, self._shared, self._judge = document, shared, judge
        self._analysis: VoiceAnalysis | None = None
        self._mix = document.settings.resolved_mix
        self._asked: object = None
        self._shown_signal: object = None
        """The `signal_key` of the last turns that were complete."""
        self._found_so_far.connect(self._show_so_far)
        self._resting = QTimer(self, singleShot=True, interval=_REST_MS)
        document.settings.mix_changed.connect(self._wait_for_rest)
        for signal in (
            document.contents_changed,
            document.settings.methods_changed,
            self._resting.timeout,
            judge.queue.idle,
            judge.rosters.queue.idle,
        ):
            signal.connect(self.update)

    @property
    def busy(self) -> bool:
        return super().busy or self._resting.isActive()

    def follow(self, analysis: VoiceAnalysis | None, mix: ResolvedMix) -> None:
        """Find the turns in this analysis from now on. `mix` is the one that it was made under."""
        self._analysis, self._mix = analysis, mix
        if analysis is None:
            self._resting.stop()
        self.update()

    def update(self) -> None:
        """Find them again, if anything that they rest on has changed."""
        document, analysis, session = self._document, self._analysis, self._document.session
        recording, transient = document.shown.recording, document.shown.transient
        speakers = document.contents.speakers
        if not (analysis and recording and session):
            self.expect(None)
            return
        named = {turn.speaker for turn in self.value.turns if turn.enrolled} if self.value else set()
        if not named <= {each.name for each in speakers}:
            self.forget()  # someone has been renamed or deleted
        is_long = len(analysis.frames) > _LONG_FRAMES
        if self._resting.isActive() or self._judge.rosters.busy or (self._judge.busy and not is_long):
            return  # the slider, the models and a quick verdict come first
        method, voice_count = default_method(), document.shown.notes.voice_count
        kept, roster_for = document.shown.kept_recording, self._shared.reader()
        asked, sound = (analysis, speakers, method, voice_count), _sound_key(recording, self._mix)
        heard_live = transient.turns if transient and transient.mix == document.settings.mix else None

        def work(progress: Progress) -> Iterator[FoundTurns]:
            if heard_live and {turn.speaker for turn in heard_live if turn.enrolled} <= _names(speakers):
                yield FoundTurns(heard_live)
                return
            key = _key(sound, analysis, speakers, method, voice_count)
            if kept and (stored := found_turns(session, kept, key)) is not None:
                yield FoundTurns(stored)
                return
            try:
                roster = roster_for(method, part_of(progress, 0, 0)) if speakers else None
                so_far = partial(self._found_so_far.emit, asked) if is_long else None
                turns = diarise(
                    analysis, roster, speakers=voice_count, progress=progress, so_far=so_far
                ).turns
            except WorkbenchError as error:
                yield FoundTurns((found_turns(session, kept) if kept else None) or (), obstacle=str(error))
                return
            if kept and (is_long or len(talking_times_s(turns)) > 1):
                keep_found_turns(session, kept, key, turns)
            yield FoundTurns(turns)

        self._asked = asked
        self.ensure(work, subject=(session, recording.id, recording.digest), detail=asked)

    def cancel(self) -> None:
        if self.busy and self.value:  # they are of earlier settings, or only a part
            self.show(replace(self.value, complete=False))
        super().cancel()
        self._resting.stop()

    def _wait_for_rest(self) -> None:
        """Turns take longer than the tracks and the verdict together, and would hold up a dragged slider."""
        if self._analysis is not None:
            self.queue.cancel()
            self._resting.start()

    def show(self, value: FoundTurns | None) -> None:
        is_final = value is not None and value.complete and self._analysis is not None
        self._shown_signal = self._analysis.signal_key if is_final and self._analysis else None
        super().show(value)

    def _show_so_far(self, asked: object, turns: Sequence[Turn]) -> None:
        """Whole turns of the same sound stay meanwhile, so that one voice can be named after another."""
        job, analysis = self.queue.running, self._analysis
        is_wanted = job is not None and not job.cancelled and asked == self._asked
        if is_wanted and analysis and analysis.signal_key != self._shown_signal:
            self.show(FoundTurns(tuple(turns), complete=False))


def _names(speakers: Sequence[Speaker]) -> set[str]:
    return {each.name for each in speakers}


def _sound_key(recording: Sound, mix: ResolvedMix) -> object:
    """What is heard, by its content, so that a new name changes nothing."""
    added = [[part.digest for part in each.parts] for _, each in mix.sounds]
    return recording.digest, None if mix.condition.is_clean else (mix.condition.model_dump_json(), added)


def _key(
    sound: object, analysis: VoiceAnalysis, speakers: Sequence[Speaker], method: str, voice_count: int | None
) -> str:
    """Of all that turns rest on."""
    settings = analysis.parameters.model_dump(), analysis.models.digest, method_named(method).key, __version__
    people = [(each.id, [take.digest for take in each.takes]) for each in speakers]
    return digest_of(sound, list(map(vars, analysis.edits)), settings, people, voice_count)
