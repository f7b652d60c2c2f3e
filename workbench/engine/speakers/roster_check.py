"""Every take against the others: who is confused with whom, and how strict this room needs the decision."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.enrolment import spoken_part, train_people
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.setup import Setup, VoiceAnalysis, all_declarations
from workbench.engine.support.progress import Progress, ignore_progress, steps

STRANGERS_NAMED_SHARE = 0.05
LEAST_TRIALS = 20
_FOLDS = 3
_PIECE_SAMPLES = 4 * SAMPLE_RATE_HZ
_MOST_PIECES = 5


@dataclass(frozen=True)
class TakeCheck:
    """A take is cut into pieces of about 4 s, and each is tried twice."""

    speaker: str
    take: int
    named_rightly_below: tuple[float, ...]
    """Against the roster with its speaker's model trained without it: the strictness that it passes."""
    named_wrongly_below: tuple[float, ...]
    """As a stranger, against the roster without its speaker. A lone take is not halved for this."""
    taken_for: tuple[str, ...]
    """Who led in each of those trials."""
    sounds_like: str | None
    """Someone else whom most of its pieces were taken for."""


def check_person(
    name: str,
    takes: Sequence[Floats],
    roster: Roster,
    setup: Setup,
    method: str,
    *,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> list[TakeCheck]:
    """How each of this person's (samples,) takes fares under `method`, when it is left out of their model."""
    others = roster.only(set(roster.names) - {name})
    spoken = [_without_silent_ends(take, setup) for take in takes]
    # A lone take has no others, so its halves stand in for each other.
    parts = (
        list(enumerate(spoken)) if len(takes) > 1 else [(0, half) for half in np.array_split(spoken[0], 2)]
    )
    folds = range(min(_FOLDS, len(parts)))
    kept = ([samples for place, (_, samples) in enumerate(parts) if place % _FOLDS != fold] for fold in folds)
    models = train_people(kept, roster.method.scorers, setup, jobs=jobs)
    held_out = [others.with_person(name, own) for own in models]

    def analysed(samples: Floats) -> list[VoiceAnalysis]:
        return [setup.analyse(piece) for piece in _pieces(samples)]

    def tried(pieces: Sequence[VoiceAnalysis], against: Roster) -> list[Identification]:
        found = (identify(piece, against, method=method, one_voice=True) for piece in pieces)
        return [each for each in found if each.confidence is not None]

    checks = []
    for (take, samples), _ in steps(list(enumerate(spoken)), progress):
        pieces = analysed(samples)
        as_stranger = tried(pieces, others) if others.names else []
        if len(takes) > 1:
            as_member = tried(pieces, held_out[take % _FOLDS])
        else:
            halves = zip(parts, held_out, strict=True)
            as_member = [each for (_, half), against in halves for each in tried(analysed(half), against)]
        checks.append(_summarise(name, take, as_member, as_stranger))
    return checks


def confused_pairs(checks: Sequence[TakeCheck]) -> list[tuple[str, str]]:
    """Pairs where at least half of one's takes sound like the other."""
    takes = Counter(check.speaker for check in checks)
    alike = Counter((check.speaker, check.sounds_like) for check in checks if check.sounds_like)
    return sorted({(min(pair), max(pair)) for pair, count in alike.items() if 2 * count >= takes[pair[0]]})


def suggest_strictness(checks: Sequence[TakeCheck]) -> float | None:
    """The lowest, in steps of 0.1, that names at most 5% of the pieces tried as strangers.

    Below the default it goes only as far as the members gain by it. None with too few pieces to tell.
    """
    wrongly = sorted((each for check in checks for each in check.named_wrongly_below), reverse=True)
    rightly = [each for check in checks for each in check.named_rightly_below if each > -math.inf]
    if len(wrongly) < LEAST_TRIALS:
        return None
    # One fewer than 5%, since a new stranger is as likely as any of these to be the most alike.
    safe = wrongly[max(int(STRANGERS_NAMED_SHARE * (len(wrongly) + 1)) - 1, 0)]
    wanted = min(0.0, float(np.quantile(rightly, 0.1)) - 0.1) if rightly else 0.0
    declared = all_declarations()["decision.strictness"]
    return float(np.clip(math.ceil(10 * max(safe, wanted)) / 10, declared.lowest, declared.highest))


def pair_at_fault(checks: Sequence[TakeCheck], strictness: float) -> tuple[str, str] | None:
    """If more than 5% of the pieces get a wrong name even at `strictness`: the two who are confused most."""
    wrongly = [
        (min(check.speaker, other), max(check.speaker, other))
        for check in checks
        for other, named_below in zip(check.taken_for, check.named_wrongly_below, strict=True)
        if strictness < named_below
    ]
    tried = sum(len(check.taken_for) for check in checks)
    return Counter(wrongly).most_common(1)[0][0] if len(wrongly) > STRANGERS_NAMED_SHARE * tried else None


def named_share(thresholds: Sequence[float], strictness: float) -> float:
    """The share of takes that get a name at `strictness`, from the strictness below which each does."""
    return sum(strictness < each for each in thresholds) / max(len(thresholds), 1)


def _summarise(
    name: str, take: int, as_member: Sequence[Identification], as_stranger: Sequence[Identification]
) -> TakeCheck:
    named = _majority([each.speaker for each in as_stranger])
    return TakeCheck(
        speaker=name,
        take=take,
        named_rightly_below=tuple(
            each.named_below if each.ranking[0].speaker == name else -math.inf for each in as_member
        ),
        named_wrongly_below=tuple(each.named_below for each in as_stranger),
        taken_for=tuple(each.ranking[0].speaker for each in as_stranger),
        sounds_like=named or _majority([_tied_with(name, each) for each in as_member]),
    )


def _tied_with(name: str, as_member: Identification) -> str | None:
    if as_member.decision != "ambiguous":
        return None
    return next(each.speaker for each in as_member.ranking if each.speaker != name)


def _majority(names: Sequence[str | None]) -> str | None:
    return next((name for name in names if 2 * names.count(name) > len(names)), None)


def _without_silent_ends(take: Floats, setup: Setup) -> Floats:
    """So that the pieces do not depend on how soon Record and Stop were pressed."""
    spoken_frames = np.flatnonzero(spoken_part(setup.analyse(take)).weights)
    if not len(spoken_frames):
        return take
    return take[spoken_frames[0] * HOP_SAMPLES : (spoken_frames[-1] + 1) * HOP_SAMPLES]


def _pieces(samples: Floats) -> list[Floats]:
    return np.array_split(samples, max(round(len(samples) / _PIECE_SAMPLES), 1))[:_MOST_PIECES]
