"""recompute.py SUMMARY RECORDS: works out the quantiles and paired differences of a CSV summary
again from the stored replications. The study sweeps Clerks, with 2 as the baseline."""

import csv
import math
import statistics
import sys

# Student's t at 99.5%, with over 2000 degrees of freedom.
STUDENT_T = 2.578

rows, records = (list(csv.DictReader(open(path))) for path in sys.argv[1:])


def values(clerks, measure):
    chosen = (r for r in records if r["Clerks"] == clerks and r[measure])
    return {r["replication"]: float(r[measure]) for r in chosen}


def check(row, column, expected, tolerance=1e-9):
    assert math.isclose(float(row[column]), expected, rel_tol=tolerance), (row, column, expected)


assert len(rows) == 6
for row in rows:
    own, baseline = values(row["Clerks"], row["measure"]), values("2", row["measure"])
    percentiles = statistics.quantiles(own.values(), n=200, method="inclusive")
    for level in 2.5, 50, 99:
        check(row, f"p{level}", percentiles[int(2 * level) - 1])
    if row["Clerks"] == "2":
        assert (row["pairs"], row["diff"]) == ("0", ""), row
        continue
    differences = [own[k] - baseline[k] for k in own if k in baseline]
    check(row, "pairs", len(differences))
    check(row, "diff", statistics.fmean(differences))
    row["half"] = float(row["diff_high"]) - float(row["diff"])
    check(row, "half", STUDENT_T * statistics.stdev(differences) / len(differences) ** 0.5, 1e-3)
