"""Whether each person's enrolment is good enough, found in the background."""

import time
from collections.abc import Iterator

from workbench.engine.speakers.take_quality import Rating, TakeQuality, judge_take, rate_enrolment
from workbench.engine.storage.state import Speaker, Take
from workbench.engine.support.progress import Progress, steps
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.judging import VerdictKeeper
from workbench.gui.model.document import Document

_SHOW_EVERY_S = 0.5


class Ratings(Derived[dict[Speaker, Rating]]):
    """Every take has to be read for it, so the work is done only while a view wants it."""

    def __init__(self, document: Document, judge: VerdictKeeper) -> None:
        super().__init__(document, "Rating the enrolments")
        self._document, self._judge = document, judge
        self._wanted = False
        self._qualities: dict[str, TakeQuality] = {}
        """By the take's digest."""
        judge.rosters.changed.connect(self._update)

    def of(self, speaker: Speaker) -> Rating | None:
        """None until their present takes have been rated."""
        return (self.value or {}).get(speaker)

    def want(self, wanted: bool) -> None:
        """Start or stop keeping them up to date."""
        self._wanted = wanted
        self.cancel()
        self.allow_retry()
        self._update()

    def _update(self) -> None:
        document, roster = self._document, self._judge.roster
        session, speakers, setup = document.session, document.contents.speakers, document.settings.setup
        if not (self._wanted and session and roster and roster.names == tuple(s.name for s in speakers)):
            return
        models, earlier = roster.models_for(roster.method.scorers[0]), self.value or {}

        def quality_of(take: Take) -> TakeQuality:
            if take.digest not in self._qualities:
                sound = session.stored(take)
                self._qualities[take.digest] = judge_take(sound.samples, setup.analyse(sound.signal))
            return self._qualities[take.digest]

        def work(progress: Progress) -> Iterator[dict[Speaker, Rating]]:
            ratings, shown_s = {}, time.monotonic()
            for (speaker, model), step in steps(list(zip(speakers, models, strict=True)), progress):
                takes = [quality_of(take) for take, _ in steps(speaker.takes, step)]
                ratings[speaker] = rate_enrolment(float(model["enrolled_s"]), takes)
                if time.monotonic() > shown_s + _SHOW_EVERY_S:
                    shown_s = time.monotonic()
                    yield earlier | ratings
            yield ratings

        self.ensure(work, subject=session, detail=roster)
