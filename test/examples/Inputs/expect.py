"""Checks the means in a CSV summary on standard input.

    expect.py PERCENT MEASURE=VALUE...

Each mean must lie within PERCENT of its value, and so must be exact if PERCENT is 0.
"""

import csv
import sys


def main(percent, *pairs):
    means = {row["measure"]: float(row["mean"]) for row in csv.DictReader(sys.stdin)}
    sound = bool(pairs)
    for pair in pairs:
        measure, value = pair.split("=")
        near = abs(means[measure] - float(value)) <= float(percent) / 100 * float(value)
        print(f"{measure}: {means[measure]:.6g}, expected {value}: {'met' if near else 'MISSED'}")
        sound &= near
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
