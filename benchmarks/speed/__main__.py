"""`xvfb-run python -m benchmarks.speed [api] [commands] [start] [responses] [long] [take] [api_hour]`.

With no part named, all run but the last.
"""

import os
import sys
from importlib import import_module

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before numpy loads

for part in sys.argv[1:] or ("api", "commands", "start", "responses", "long", "take"):
    print(f"\n{part}", flush=True)
    import_module(f"benchmarks.speed.{part}").main()
