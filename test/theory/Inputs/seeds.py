"""seeds.py COUNT CONDITION COMMAND...: runs the command with the seeds 1 to COUNT, and prints in how
many of its CSV summaries the Python condition holds of the `rows`."""

import csv
import subprocess
import sys
from types import SimpleNamespace

count, condition, *command = sys.argv[1:]
held = 0
for seed in range(1, int(count) + 1):
    options = ["--seed", str(seed), "--format", "csv", "--threads", "1"]
    summary = subprocess.run(command + options, check=True, capture_output=True, text=True).stdout
    rows = [
        SimpleNamespace(**{key: float(text) for key, text in line.items() if key != "measure" and text})
        for line in csv.DictReader(summary.splitlines())
    ]
    held += bool(eval(condition, {"rows": rows}))
print(held)
