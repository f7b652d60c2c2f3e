"""Run by senko's own Python, since it needs torch. It prints a line of JSON for each file, on one core."""

import json
import resource
import sys
import time

import senko
import torch

diariser = senko.Diarizer(device="cpu", warmup=True, quiet=True)
diariser.logical_cores = 1
torch.set_num_threads(1)
for path in sys.argv[1:]:
    start_s = time.process_time()
    found = diariser.diarize(path) or {}
    turns = {
        kind: [(each["start"], each["end"], each["speaker"]) for each in found.get(f"{kind}_segments", [])]
        for kind in ("raw", "merged")
    }
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"turns": turns, "cpu_s": time.process_time() - start_s, "peak_mb": peak_mb}))
