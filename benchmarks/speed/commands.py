"""Each command as a whole process on all cores. An hour has its peak memory too."""

import compileall
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import workbench
from benchmarks.identification.trials import header, row
from benchmarks.speed.inputs import (
    DEFAULT_METHODS,
    ROSTER_SIZES,
    best_s,
    command,
    meeting,
    people_folder,
    scratch_folder,
    seconds,
    speech,
    speech_file,
    use_encoder,
)

_SHORT_LENGTHS_S = (4, 60)

# A new process's peak starts at its parent's size, so a small one stands between.
_PEAK_SCRIPT = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "workbench", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else 1024 * peak)
"""


def once(*arguments):
    return seconds(best_s(partial(command, *arguments), runs=1))


def sessions(folder):
    """Enrols a session of each size for each default method, and gives their paths by method and size."""
    *small, largest = ROSTER_SIZES
    # A model's size does not depend on its takes, so short ones spare the benchmark minutes.
    corpora = {count: people_folder(folder, count) for count in small}
    corpora[largest] = people_folder(folder, largest, most_takes=1)
    header("Speakers", *(f"{count} of 40 s" for count in small), f"{largest} of 4 s")
    paths = {}
    for method, with_encoder in DEFAULT_METHODS.items():
        use_encoder(with_encoder)
        command("encoder")  # which prepares it, as installing does
        own = paths[method] = {count: folder / f"{method} {count}.workbench" for count in corpora}
        row(f"`enrol` for `{method}`", *(once("enrol", own[count], corpora[count]) for count in corpora))
    row("`export`", *(once("export", own[count], "--out-dir", folder / f"out {count}") for count in corpora))
    return paths


def time_and_peak(*arguments):
    began_s = time.perf_counter()
    peak_bytes = int(subprocess.check_output([sys.executable, "-c", _PEAK_SCRIPT, *map(str, arguments)]))
    return seconds(time.perf_counter() - began_s), f"{peak_bytes / 1e6:.0f} MB"


def by_length(folder, long_s, title, before, after=(), *, source=speech, long=True):
    """A row for the command whose arguments lie `before` and `after` an audio file."""

    def arguments(length_s):
        return *before, speech_file(folder, length_s, source), *after

    short = [best_s(partial(command, *arguments(each)), runs=3, within_s=1.5) for each in _SHORT_LENGTHS_S]
    row(title, *map(seconds, short), *(time_and_peak(*arguments(long_s)) if long else ("", "")))


def one_long_take(folder, long_s, method):
    person = folder / "one long take" / "someone"
    person.mkdir(parents=True, exist_ok=True)
    shutil.copy(speech_file(folder, long_s), person)
    enrolled = time_and_peak("enrol", folder / f"{method} one.workbench", person.parent)
    row(f"`enrol` one take, `{method}`", "", "", *enrolled)


def main(long_s=3600):
    with scratch_folder() as folder:
        compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)  # as installing does
        print(f"\n`--help` takes {seconds(best_s(partial(command, '--help')))}.")
        enrolled, timed = sessions(folder), partial(by_length, folder, long_s)
        out, noise = (
            ("--out-dir", folder / "out"),
            ("--noise", "pink", "--snr", 0, "--out", folder / "mixed.wav"),
        )

        header("Command", *(f"{each} s" for each in (*_SHORT_LENGTHS_S, long_s)), "its peak memory")
        timed("`mix` with noise", ["mix"], noise)
        timed(
            "`mix` with noise, a room and a telephone",
            ["mix"],
            (*noise, "--room", 0.6, "--codec", "telephone"),
        )
        timed("`analyse`", ["analyse"], out)
        for method, with_encoder in DEFAULT_METHODS.items():
            use_encoder(with_encoder)
            for count, session in enrolled[method].items():
                among, long = f"among {count}, `{method}`", count == ROSTER_SIZES[-1]
                timed(f"`identify` {among}", ["identify", session], long=long)
                timed(f"`diarise` {among}", ["diarise", "--session", session], out, source=meeting, long=long)
            timed(f"`verify` against 4 s, `{method}`", ["verify", speech_file(folder, 4, meeting)])
            one_long_take(folder, long_s, method)
