"""The five benchmark models on every engine, with each one's answers checked against theory."""

import math
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import HERE, Command, Workshop, cpu_seconds, csv_rows, least_times


@dataclass(frozen=True)
class Truth:
    # What the other engines call it, and the SNA that gives it, on its own scale.
    name: str
    sna: str
    scale: float
    value: float
    # The relative error that a run of the full size stays within.
    tolerance: float


@dataclass(frozen=True)
class Benchmark:
    name: str
    unit: str
    size: int
    # The fastest library's time over the yardstick's; docs/performance.md says where it is from.
    peer_ratio: float
    truths: list[Truth]


def erlang_queue_length(servers: int, load: float) -> float:
    blocking = 1.0
    for n in range(1, servers + 1):
        blocking = load * blocking / (n + load * blocking)
    use = load / servers
    return blocking / (1 - use * (1 - blocking)) * use / (1 - use)


def station(queue: str, use: str, servers: int, load: float, tolerance: float) -> list[Truth]:
    return [
        Truth("queue", queue, 1, erlang_queue_length(servers, load), tolerance),
        Truth("utilisation", use, 1000, load / servers, 0.005),
    ]


BENCHMARKS = [
    Benchmark("mm1", "customer", 10_000_000, 2.17, station("QA$Line", "FR$Server", 1, 0.9, 0.05)),
    Benchmark("mmc", "customer", 5_000_000, 1.71, station("QA$Line", "SR$Servers", 100, 90, 0.15)),
    Benchmark(
        "tandem", "customer", 1_000_000, 1.66, station("QA$Line10", "FR$Server10", 1, 0.8, 0.08)
    ),
    # Each of 100,000 entities ends one delay in a unit of time.
    Benchmark("hold", "delay", 10_000_000, 1.51, [Truth("rate", "N3", 100, 100_000, 0.002)]),
    # By renewal theory: 480/18 + (variance - mean^2) / (2 mean^2) arrivals in a day.
    Benchmark(
        "barber", "replication", 1_000_000, 4.05,
        [Truth("arrivals", "QC$Line", 1, 480 / 18 - 312 / 648, 0.0002)],
    ),
]


def check(benchmark: Benchmark, engine: str, answers: dict[str, float], part: int = 1) -> None:
    for truth in benchmark.truths:
        answer = answers[truth.name]
        if not math.isclose(answer, truth.value, rel_tol=truth.tolerance * math.sqrt(part)):
            sys.exit(f"{benchmark.name}, {engine}: {truth.name} is {answer}, not {truth.value:.4f}")


def checked_model(benchmark: Benchmark, model: Path) -> Command:
    command: Command = [model, "--rng", "modern"]
    if benchmark.unit == "replication":
        command += ["--threads", "1", "--replications", str(benchmark.size)]
    measures = [word for truth in benchmark.truths for word in ("--measure", truth.sna)]
    rows = zip(benchmark.truths, csv_rows(command + measures))
    check(benchmark, model.name, {truth.name: float(row["mean"]) / truth.scale for truth, row in rows})
    return command


def checked_program(benchmark: Benchmark, program: Command, part: int) -> Command:
    size = benchmark.size // part
    command = [*program, benchmark.name, str(size)]
    words = subprocess.check_output(command, text=True).split()
    answers = dict(zip(words[::2], map(float, words[1::2])))
    if "clock" in answers:
        answers["rate"] = size / answers["clock"]
    check(benchmark, str(program[-1]), answers, part)
    return command


def compare(workshop: Workshop, benchmarks: list[Benchmark]) -> None:
    os.environ["SYSTEMC_DISABLE_COPYRIGHT_MESSAGE"] = "1"
    yardstick = workshop.compile_cpp("yardstick", "-std=c++20")
    # The libraries run only a part of the size. SystemC must be given the standard that it was
    # built with, and SimPy the Python that Debian installs it for.
    systemc = workshop.compile_cpp("with_systemc", "-std=c++17", "-lsystemc")
    libraries = [([systemc], 4), (["/usr/bin/python3", "-B", HERE / "with_simpy.py"], 20)]

    print("CPU ns for each unit, on one thread. A lead is over the fastest library.\n")
    print("Model   Unit        Yardstick  Modern /yardstick   Lead  GPSS/H"
          "  SystemC  /gpssc    SimPy  /gpssc  Legacy   Lead")
    for benchmark in benchmarks:
        world = workshop.compile(HERE / f"{benchmark.name}.gps")
        h = workshop.compile(HERE / "h" / f"{benchmark.name}.gps", "h")
        commands = [checked_program(benchmark, [yardstick], 1)]
        commands += [checked_model(benchmark, model) for model in (world, h)]
        if benchmark.unit != "replication":
            # Unchecked: with their default seeds, World's own streams miss mm1's queue by 6%.
            commands.append([world])
        times = least_times(cpu_seconds, commands)
        by_hand, ours, in_h, *legacy = (1e9 * seconds / benchmark.size for seconds in times)
        fastest = benchmark.peer_ratio * by_hand
        row = f"{benchmark.name:8}{benchmark.unit:12}{by_hand:9.1f}{ours:8.1f}"
        row += f"{ours / by_hand:11.2f}{fastest / ours:6.1f}x{in_h:8.1f}"
        for program, part in libraries:
            seconds = cpu_seconds(checked_program(benchmark, program, part))
            ns = 1e9 * seconds * part / benchmark.size
            row += f"{ns:9.0f}{ns / ours:7.1f}x"
        print(row + "".join(f"{ns:8.1f}{fastest / ns:6.1f}x" for ns in legacy), flush=True)
