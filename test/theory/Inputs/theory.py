"""Checks a CSV summary on standard input against the steady state of a Markovian queue.

    theory.py delay|loss SERVERS MEASURE=QUANTITY...

The summary has the columns Gap and Service, the mean times between arrivals and of service.
SERVERS is a number or a column. Each row's 95% interval must cover the closed form, and be narrow
enough for that to mean something.

Even a sound interval misses one time in twenty, so a change to the random streams may call for
another seed. A miss by more than about two half-widths is a fault, whatever the seed.
"""

import csv
import math
import sys

WIDEST_HALF_WIDTH = 0.02


def erlang_b(servers, load):
    terms = [load**n / math.factorial(n) for n in range(servers + 1)]
    return terms[-1] / sum(terms)


def delay(servers, gap, service):
    load = service / gap
    blocked = erlang_b(servers, load)
    waiting = blocked / (1 - load / servers * (1 - blocked))
    wait = waiting * service / (servers - load)
    return {
        "waiting": waiting,
        "wait": wait,
        "queue": wait / gap,
        "stay": wait + service,
        "per_thousand_busy": 1000 * load / servers,
    }


def loss(servers, gap, service):
    load = service / gap
    blocked = erlang_b(servers, load)
    return {"blocked": blocked, "busy": load * (1 - blocked)}


def main(system, servers, *pairs):
    quantities = dict(pair.split("=") for pair in pairs)
    rows = list(csv.DictReader(sys.stdin))
    sound = {row["measure"] for row in rows} == set(quantities)
    for row in rows:
        point = int(row.get(servers, servers)), float(row["Gap"]), float(row["Service"])
        quantity = quantities[row["measure"]]
        true = {"delay": delay, "loss": loss}[system](*point)[quantity]
        mean, low, high = (float(row[column]) for column in ("mean", "ci_low", "ci_high"))
        if not low <= true <= high:
            verdict = "MISSED"
        elif (high - low) / 2 > WIDEST_HALF_WIDTH * true:
            verdict = "TOO WIDE"
        else:
            verdict = "covered"
        estimate = f"{mean:.5g} in [{low:.5g}, {high:.5g}]"
        print(f"{point} {quantity}: {estimate}, true {true:.5g}: {verdict}")
        sound &= verdict == "covered"
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
