"""`python -m benchmarks.identification [PART]...` prints Markdown tables, on one thread."""

from benchmarks.identification import closed_set, defaults, mistakes, open_set, pairs, similar, snr, speed
from benchmarks.parts import run_parts

PARTS = {
    "conditions": defaults.conditions,
    "snr": snr.snr,
    "similar": similar.similar,
    "short-enrolment": defaults.short_enrolment,
    "verification": pairs.verification,
    "mistakes": mistakes.mistakes,
    "errors": closed_set.errors,
    "papers": closed_set.papers,
    "ablation": closed_set.ablation,
    "invariance": closed_set.invariance,
    "strangers-papers": open_set.strangers_papers,
    "strictness": open_set.strictness,
    "no-speech": open_set.no_speech,
    "speed": speed.speed,
}

if __name__ == "__main__":
    run_parts(PARTS, __doc__)
