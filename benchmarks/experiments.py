"""Time and memory of `workbench evaluate`: `python -m benchmarks.experiments [table3] [memory]`."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.corpus import CORPUS

PARTY = CORPUS / "noise/eval/party.flac"
ENROL, TEST = CORPUS / "enrol.csv", CORPUS / "same_session.csv"


def measure(title, *arguments):
    """Runs the whole command from nothing, and samples every process that it starts."""
    with tempfile.TemporaryDirectory() as scratch:
        options = [*arguments, "--noise", PARTY, "--jobs", 2, "--out", Path(scratch, "out.csv")]
        started_s, peak_bytes, cpu_s = time.monotonic(), 0, {}
        command = psutil.Popen(
            [sys.executable, "-m", "workbench", "evaluate", *map(str, options)], stdout=subprocess.PIPE
        )
        while command.poll() is None:
            with suppress(psutil.Error):
                processes = [command, *command.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in processes))
                cpu_s |= {each.pid: sum(each.cpu_times()[:2]) for each in processes}
            time.sleep(0.1)
        wall_s = time.monotonic() - started_s
    if command.returncode:
        sys.exit(command.returncode)
    print(command.stdout.read().decode())
    print(
        f"{title}: {wall_s:.0f} s, {sum(cpu_s.values()):.0f} s of CPU, {peak_bytes / 1e6:.0f} MB at most\n",
        flush=True,
    )


def table3():
    for preset in ("default", "paper"):
        corpora = "--corpus", ENROL, "--corpus", TEST
        measure(f"Table 3, {preset}", "--protocol", "fujihara-table3", *corpora, "--preset", preset)


def memory():
    for snr_count in (1, 10):
        snrs = [f"--snr={snr_db}" for snr_db in range(snr_count)]
        measure(f"{450 * snr_count} trials", "--enrol", ENROL, "--test", TEST, *snrs)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("table3", "memory"):
        {"table3": table3, "memory": memory}[name]()
