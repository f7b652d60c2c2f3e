"""A result in words, the same in the window, the commands and Python."""

from typing import NamedTuple

from workbench.engine.speakers.decision import Identification, Reason
from workbench.engine.speakers.turns.turn import talking_times_s

_LEAST_GUESS = 0.3  # a leader who is less likely than this is no best guess
_LEAST_MENTION = 0.1
_BRIEF_SPEECH_S = 2.0
_MOST_VOICES = 3

REASONS: dict[Reason, str] = {
    "no_speech": "no speech was heard",
    "too_short": "too short to be sure",
    "too_noisy": "too noisy to be sure",
    "no_match": "no one enrolled matches well enough",
    "two_alike": "two people score almost alike",
    "several_voices": "more than one person speaks",
    "not_calibrated": "the method ranks, but is not calibrated to name anyone",
}


class _NextStep(NamedTuple):
    at_microphone: str
    in_recording: str


_NEXT_STEPS: dict[Reason, _NextStep] = {
    "no_speech": _NextStep("Speak up, closer to the microphone.", "Try less noise, or another stretch."),
    "too_short": _NextStep("Speak longer.", "Ask them to speak longer, or select more."),
    "too_noisy": _NextStep("Come closer, or find a quieter place.", "Try less noise, or more speech."),
    "no_match": _NextStep(*["If you know who it is, enrol a take of them."] * 2),
    "two_alike": _NextStep("Speak again, or enrol more of both.", "Try more speech, or enrol more of both."),
    "several_voices": _NextStep("Let one person speak alone.", "Select one turn, to judge it alone."),
    "not_calibrated": _NextStep(*["Choose another method, or calibrate this one."] * 2),
}


class Answer(NamedTuple):
    """A result for someone who reads nothing else."""

    headline: str
    """The name, or else the best guess or the outcome."""
    reason: str
    next_step: str = ""


def answer(found: Identification, *, at_microphone: bool = False) -> Answer:
    """Such as "Probably Ada, 62%", "Too noisy to be sure." and "Come closer, or find a quieter place."

    Args:
        found: The result.
        at_microphone: Whether the speaker is there to try again, which changes the next step.
    """
    if found.reason is None:
        return Answer(found.ranking[0].speaker, f"Named, and {percent(found.probabilities[0])} likely.")
    # A member who says a word or two can match poorly, and more speech is then the remedy.
    is_brief = found.reason == "no_match" and found.speech_s < _BRIEF_SPEECH_S
    step = _NEXT_STEPS["too_short" if is_brief else found.reason]
    return Answer(*_outcome(found, found.reason), step.at_microphone if at_microphone else step.in_recording)


def _outcome(found: Identification, reason: Reason) -> tuple[str, str]:
    """The headline and the reason, where no name was given."""
    sentence = f"{REASONS[reason].capitalize()}."
    if reason == "no_speech":
        return "No speech heard", "No voice stands out from the background."
    if reason == "several_voices":
        return "Several voices", f"{_who_was_heard(found)}."
    if reason == "not_calibrated":
        return "Not calibrated", sentence
    if found.confidence is None:
        return "Too little speech", sentence
    first, chance = found.ranking[0].speaker, percent(found.confidence)
    if reason == "two_alike":
        second, second_chance = found.ranking[1].speaker, percent(found.probabilities[1])
        return f"{first} or {second}", f"Two people score almost alike: {chance} and {second_chance}."
    if found.confidence > 0.5:
        doubt = "The match is not close enough to be sure." if reason == "no_match" else sentence
        return f"Probably {first}, {chance}", doubt
    if found.confidence >= _LEAST_GUESS and reason != "no_match":
        return f"Perhaps {first}, {chance}", sentence
    if found.confidence >= _LEAST_MENTION:
        sentence += f" {first} comes closest, at {chance}."
    return "Unknown voice" if reason == "no_match" else "Cannot tell", sentence


def _who_was_heard(found: Identification) -> str:
    """Such as "Ada for 12 s and Voice 1 for 5 s", the longest first."""
    heard = [f"{name} for {time_s:,.0f} s" for name, time_s in talking_times_s(found.voices).items()]
    if len(heard) > _MOST_VOICES:
        heard[_MOST_VOICES - 1 :] = [f"{len(heard) - _MOST_VOICES + 1} others"]
    return " and ".join(filter(None, [", ".join(heard[:-1]), *heard[-1:]]))


def percent(probability: float) -> str:
    """Never 0% or 100%, which no back end can vouch for."""
    if probability > 0.99:
        return ">99%"
    return "<1%" if probability < 0.01 else f"{probability:.0%}"


def explain(found: Identification) -> str:
    """How sure a name is, or why none was given. It starts in lower case, and has no full stop."""
    if found.reason is None:
        return f"{percent(found.probabilities[0])} likely"
    if found.reason in ("too_short", "too_noisy") and (found.confidence or 0) >= _LEAST_GUESS:
        guess = f"{found.ranking[0].speaker}, {percent(found.probabilities[0])}"
        return f"perhaps {guess}, but {REASONS[found.reason]}"
    if found.reason == "several_voices":
        return f"{REASONS[found.reason]}: {_who_was_heard(found)}"
    return REASONS[found.reason]
