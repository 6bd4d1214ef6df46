"""Runs the benchmarks, or those that are named.

usage: bench.py BUILD_DIR [NAME...]
"""

import sys
from collections import Counter
from pathlib import Path

import engines
from measure import HERE, Workshop, cpu_seconds, csv_rows, least_times, peak_bytes, wall_seconds
from shapes import SHAPES, long_line, pending, varied, waiting


def cost_of(workshop: Workshop, source: Path) -> tuple[float, float]:
    """CPU ns for each block entry, and for each event: an arrival or a delay."""
    command = [workshop.compile(source), "--rng", "modern"]
    blocks: dict[str, dict[str, str]] = {}
    for row in csv_rows(command):
        if row["section"] == "blocks":
            blocks.setdefault(row["entity"], {})[row["statistic"]] = row["value"]
    entries: Counter[str] = Counter()
    for block in blocks.values():
        entries[block["type"]] += int(block["entries"])
    [seconds] = least_times(cpu_seconds, [command + ["--measure", "AC1"]], rounds=3)
    events = entries["GENERATE"] + entries["ADVANCE"]
    return 1e9 * seconds / entries.total(), 1e9 * seconds / events


def shapes(workshop: Workshop, names: list[str]) -> None:
    print("\nShape       Size counts      Small  ns/entry  ns/event    Large  ns/entry  ns/event")
    print("{:34}{:10.1f}{:10.1f}".format("mm1", *cost_of(workshop, HERE / "mm1.gps")))
    for name in names:
        make, counted, sizes = SHAPES[name]
        row = f"{name:12}{counted:14}"
        for size in sizes:
            per_entry, per_event = cost_of(workshop, workshop.write(name, make(size)))
            row += f"{size:8}{per_entry:10.1f}{per_event:10.1f} "
        print(row, flush=True)


def scale(workshop: Workshop) -> None:
    print()
    for events in (10**power for power in range(3, 8)):
        command = [workshop.compile(workshop.write("pending", pending(events))), "--rng", "modern"]
        command += ["--measure", "N2"]
        per_event = 1e9 * cpu_seconds(command) / float(csv_rows(command)[0]["mean"])
        print(f"With {events} events pending: {per_event:.1f} ns an event", flush=True)
    few, many = 1_000_000, 5_000_000
    small, large = (
        peak_bytes([workshop.compile(workshop.write("waiting", waiting(n))), "--measure", "AC1"])
        for n in (few, many)
    )
    print(f"A waiting transaction: {(large - small) / (many - few):.1f} bytes")


def tools(workshop: Workshop) -> None:
    print()
    for kind, make in ("alike", long_line), ("varied", varied):
        for blocks in 30, 3000, 30_000:
            command = workshop.compile_command(workshop.write(kind, make(blocks)))
            [seconds] = least_times(wall_seconds, [command], rounds=3 if blocks < 10_000 else 1)
            print(f"Compiling {blocks} {kind} blocks: {seconds:.2f} s", flush=True)
    barber = workshop.compile(HERE / "barber.gps")
    [seconds] = least_times(wall_seconds, [[barber]])
    print(f"Starting, running and reporting one barber day: {1000 * seconds:.1f} ms")
    for name, replications in ("barber", "3000000"), ("mm1", "8"):
        sweep = [workshop.compile(HERE / f"{name}.gps"), "--replications", replications, "--threads"]
        one, two = least_times(wall_seconds, [sweep + ["1"], sweep + ["2"]], rounds=3)
        print(f"{replications} replications of {name} on two threads: {one / two:.2f}x one")


def main(build: Path, names: list[str]) -> None:
    known = [b.name for b in engines.BENCHMARKS] + list(SHAPES) + ["scale", "tools"]
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    names = names or known
    workshop = Workshop(build)
    if benchmarks := [b for b in engines.BENCHMARKS if b.name in names]:
        engines.compare(workshop, benchmarks)
    if chosen := [name for name in SHAPES if name in names]:
        shapes(workshop, chosen)
    if "scale" in names:
        scale(workshop)
    if "tools" in names:
        tools(workshop)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
