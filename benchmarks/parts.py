"""The command line of a benchmark that has several parts."""

import argparse
import os

from threadpoolctl import threadpool_limits

from benchmarks.corpus import ENCODER_COPY


def run_parts(parts, description):
    """Run those that the arguments name, on one thread, with the encoder if its copy is beside the corpus."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all by default")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    if ENCODER_COPY.exists():
        os.environ.setdefault("WORKBENCH_ENCODER", str(ENCODER_COPY))
    with threadpool_limits(1):
        for part in chosen:
            print(f"\n## {part}")
            parts[part]()
