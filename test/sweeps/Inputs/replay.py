"""replay.py MODEL: works a summary of shop.gps out again from the reports of its replays."""

import json
import math
import statistics
import subprocess
import sys

REPLICATIONS = 10
STUDENT_T = 2.262157
# Where the report has each measure, and the scale of the SNA.
MEASURES = {
    "QT$Line": ("queues", "mean_time", 1),
    "QC$Line": ("queues", "entries", 1),
    "FR$Till": ("facilities", "utilisation", 1000),
}


def run(*options):
    command = [sys.argv[1], "--seed", "42", "--format", "json", *options]
    return json.loads(subprocess.check_output(command))


sweep = run(
    f"--replications={REPLICATIONS}", "--sweep=Service=2,3.5", *(f"--measure={m}" for m in MEASURES)
)
assert [point["values"] for point in sweep["points"]] == [{"Service": 2}, {"Service": 3.5}]
for point in sweep["points"]:
    setting = f"--set=Service={point['values']['Service']}"
    reports = [run(setting, f"--replay={k + 1}")["reports"][0] for k in range(REPLICATIONS)]
    assert [row["measure"] for row in point["measures"]] == list(MEASURES)
    for row in point["measures"]:
        section, key, scale = MEASURES[row["measure"]]
        values = [report[section][0][key] * scale for report in reports]
        mean, sd = statistics.mean(values), statistics.stdev(values)
        assert sd > 0 and row["replications"] == REPLICATIONS, row
        for name, value in dict(mean=mean, sd=sd, min=min(values), max=max(values)).items():
            assert math.isclose(row[name], value, rel_tol=1e-12), (row, name, value)
        for half in row["ci_high"] - mean, mean - row["ci_low"]:
            assert math.isclose(half, STUDENT_T * sd / math.sqrt(REPLICATIONS), rel_tol=1e-6), row
