"""`python -m benchmarks.identification [PART]...` prints Markdown tables, on one thread."""

import argparse

from threadpoolctl import threadpool_limits

from benchmarks.identification import closed_set, open_set, speed

PARTS = {
    "errors": closed_set.errors,
    "peer": closed_set.peer,
    "papers": closed_set.papers,
    "ablation": closed_set.ablation,
    "invariance": closed_set.invariance,
    "strangers": open_set.strangers,
    "strangers-papers": open_set.strangers_papers,
    "strictness": open_set.strictness,
    "no-speech": open_set.no_speech,
    "speed": speed.speed,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    chosen = parser.parse_args().parts or PARTS
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with threadpool_limits(1):
        for part in chosen:
            print(f"\n## {part}")
            PARTS[part]()
