"""Times each benchmark model beside the same model written by hand in C++.

usage: bench.py BUILD_DIR [NAME...]
"""

import csv
import io
import math
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ROUNDS = 5


@dataclass(frozen=True)
class Benchmark:
    name: str
    unit: str
    size: int
    # The fastest library's time over the yardstick's; docs/performance.md says where it is from.
    library: float
    # A measure, its true value, and the relative error that a run of this size stays within.
    measure: str
    truth: float
    tolerance: float
    replicated: bool = False


def erlang_queue_length(servers: int, load: float) -> float:
    blocking = 1.0
    for n in range(1, servers + 1):
        blocking = load * blocking / (n + load * blocking)
    use = load / servers
    return blocking / (1 - use * (1 - blocking)) * use / (1 - use)


BENCHMARKS = [
    Benchmark("mm1", "customer", 10_000_000, 2.17, "QA$Line", erlang_queue_length(1, 0.9), 0.05),
    Benchmark("mmc", "customer", 5_000_000, 1.71, "QA$Line", erlang_queue_length(100, 90), 0.15),
    Benchmark("tandem", "customer", 1_000_000, 1.66, "QA$Line10", erlang_queue_length(1, 0.8), 0.08),
    Benchmark("hold", "delay", 10_000_000, 1.51, "N3", 10_000_000, 0.002),
    # By renewal theory: 480/18 + (variance - mean^2) / (2 mean^2) arrivals in a day.
    Benchmark("barber", "replication", 1_000_000, 4.05, "QC$Line", 480 / 18 - 312 / 648, 0.001, True),
]


def cpu_seconds(command: list) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def wall_seconds(command: list) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def least_times(timer, commands: list[list]) -> list[float]:
    """Takes turns, so that a drift in the machine's speed reaches all alike."""
    rounds = [[timer(command) for command in commands] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds)]


def check_answer(benchmark: Benchmark, command: list) -> None:
    options = ["--measure", benchmark.measure, "--format", "csv"]
    output = subprocess.run(command + options, capture_output=True, text=True, check=True).stdout
    mean = float(next(csv.DictReader(io.StringIO(output)))["mean"])
    if not math.isclose(mean, benchmark.truth, rel_tol=benchmark.tolerance):
        sys.exit(f"{benchmark.name}: {benchmark.measure} is {mean}, not {benchmark.truth:.4f}")


def compare(benchmark: Benchmark, model: Path, yardstick: Path) -> None:
    modern = [model, "--rng", "modern"]
    commands = [[yardstick, benchmark.name, str(benchmark.size)], modern, [model]]
    if benchmark.replicated:
        modern += ["--threads", "1", "--replications", str(benchmark.size)]
        commands.pop()
    check_answer(benchmark, modern)
    by_hand, *ours = (1e9 * t / benchmark.size for t in least_times(cpu_seconds, commands))
    legacy = f"{ours[1]:10.1f}{benchmark.library * by_hand / ours[1]:8.1f}x" if ours[1:] else ""
    print(
        f"{benchmark.name:8}{benchmark.unit:12}{by_hand:10.1f}{ours[0]:10.1f}"
        f"{ours[0] / by_hand:12.2f}{benchmark.library * by_hand / ours[0]:8.1f}x{legacy}",
        flush=True,
    )


def time_compiles(gpssc: Path, scratch: Path) -> None:
    station = "QUEUE L{0}\nSEIZE S_{0}\nDEPART L{0}\nADVANCE (Exponential(2,0,1))\nRELEASE S_{0}\n"
    print("\nBlocks    Compile, s")
    for stations in (6, 600):
        model = scratch / "line.gps"
        body = "".join(station.format(i) for i in range(stations))
        model.write_text(f"GENERATE 2,1\n{body}TERMINATE 1\nSTART 100\n")
        [seconds] = least_times(wall_seconds, [[gpssc, model, "-o", scratch / "line"]])
        print(f"{5 * stations + 2:6}{seconds:14.3f}", flush=True)


def main(build: Path, names: list[str]) -> None:
    if unknown := set(names) - {b.name for b in BENCHMARKS}:
        sys.exit(f"no such benchmark: {', '.join(sorted(unknown))}")
    gpssc, scratch = build / "bin/gpssc", build / "bench"
    scratch.mkdir(exist_ok=True)
    yardstick = scratch / "yardstick"
    options = ["-O3", "-march=native", "-std=c++20"]
    subprocess.run(["g++", *options, HERE / "yardstick.cpp", "-o", yardstick], check=True)

    print("CPU ns for each unit, on one thread. The lead is over the fastest library.\n")
    print("Model   Unit         Yardstick    Modern  /yardstick     Lead    Legacy     Lead")
    for benchmark in BENCHMARKS:
        if benchmark.name in names or not names:
            model = scratch / benchmark.name
            subprocess.run([gpssc, HERE / f"{benchmark.name}.gps", "-o", model], check=True)
            compare(benchmark, model, yardstick)
    if not names:
        time_compiles(gpssc, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
