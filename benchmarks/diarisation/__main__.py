"""`python -m benchmarks.diarisation [PART]...` prints Markdown tables. $SENKO_PYTHON is senko's Python."""

from benchmarks.diarisation import accuracy, speed
from benchmarks.parts import run_parts

PARTS = {
    "simulated": accuracy.nobody_enrolled,
    "real": accuracy.real,
    "enrolled": accuracy.enrolled,
    "several-voices": accuracy.several_voices,
    "speed": speed.speed,
}

if __name__ == "__main__":
    run_parts(PARTS, __doc__)
