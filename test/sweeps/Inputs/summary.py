"""summary.py SUMMARY CONDITION...: checks Python conditions on a CSV summary.

A condition sees `rows`, with the figures as numbers, and `row(measure, **columns)`, the one row
that fits.
"""

import csv
import sys
from types import SimpleNamespace


def figure(column, text):
    if column == "measure":
        return text
    return float(text) if text else None


with open(sys.argv[1], newline="") as file:
    rows = [
        SimpleNamespace(**{column: figure(column, text) for column, text in line.items()})
        for line in csv.DictReader(file)
    ]


def row(measure, **columns):
    (found,) = (r for r in rows if r.measure == measure and columns.items() <= vars(r).items())
    return found


for condition in sys.argv[2:]:
    if not eval(condition, {"rows": rows, "row": row}):
        sys.exit("\n".join([f"false: {condition}", *map(str, rows)]))
