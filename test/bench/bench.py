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

from shapes import SHAPES, long_line

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Benchmark:
    name: str
    unit: str
    size: int
    # The fastest library's time over the yardstick's; docs/performance.md says where it is from.
    peer_ratio: float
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


def least_times(timer, commands: list[list], rounds: int = 5) -> list[float]:
    """Takes turns, so that a drift in the machine's speed reaches all alike."""
    table = [[timer(command) for command in commands] for _ in range(rounds)]
    return [min(times) for times in zip(*table)]


def csv_rows(command: list) -> list[dict[str, str]]:
    output = subprocess.check_output(command + ["--format", "csv"], text=True)
    return list(csv.DictReader(io.StringIO(output)))


def check_answer(benchmark: Benchmark, command: list) -> None:
    mean = float(csv_rows(command + ["--measure", benchmark.measure])[0]["mean"])
    if not math.isclose(mean, benchmark.truth, rel_tol=benchmark.tolerance):
        sys.exit(f"{benchmark.name}: {benchmark.measure} is {mean}, not {benchmark.truth:.4f}")


class Bench:
    def __init__(self, build: Path):
        self.gpssc, self.scratch = build / "bin/gpssc", build / "bench"
        self.scratch.mkdir(exist_ok=True)

    def compile(self, source: Path, dialect: str = "world") -> Path:
        model = self.scratch / f"{source.stem}-{dialect}"
        subprocess.run([self.gpssc, source, "--dialect", dialect, "-o", model], check=True)
        return model

    def write(self, name: str, text: str) -> Path:
        source = self.scratch / f"{name}.gps"
        source.write_text(text)
        return source

    def models(self, benchmarks: list[Benchmark]) -> None:
        yardstick = self.scratch / "yardstick"
        options = ["-O3", "-march=native", "-std=c++20"]
        subprocess.run(["g++", *options, HERE / "yardstick.cpp", "-o", yardstick], check=True)
        print("CPU ns for each unit, on one thread. A lead is over the fastest library.\n")
        print("Model   Unit        Yardstick  Modern /yardstick   Lead  GPSS/H /World  Legacy   Lead")
        for benchmark in benchmarks:
            self.compare(benchmark, yardstick)

    def compare(self, benchmark: Benchmark, yardstick: Path) -> None:
        world = self.compile(HERE / f"{benchmark.name}.gps")
        h = self.compile(HERE / "h" / f"{benchmark.name}.gps", "h")
        modern = ["--rng", "modern"]
        if benchmark.replicated:
            modern += ["--threads", "1", "--replications", str(benchmark.size)]
        commands = [[yardstick, benchmark.name, str(benchmark.size)], [world, *modern], [h, *modern]]
        for command in commands[1:]:
            check_answer(benchmark, command)
        if not benchmark.replicated:
            commands.append([world])
        times = least_times(cpu_seconds, commands)
        by_hand, ours, in_h, *legacy = (1e9 * seconds / benchmark.size for seconds in times)
        library = benchmark.peer_ratio * by_hand
        print(
            f"{benchmark.name:8}{benchmark.unit:12}{by_hand:9.1f}{ours:8.1f}{ours / by_hand:11.2f}"
            f"{library / ours:6.1f}x{in_h:8.1f}{in_h / ours:7.2f}"
            + "".join(f"{ns:8.1f}{library / ns:6.1f}x" for ns in legacy),
            flush=True,
        )

    def shapes(self, names: list[str]) -> None:
        print("\nShape       Size counts      Small  ns/entry    Large  ns/entry")
        for name in names:
            make, counted, sizes = SHAPES[name]
            row = f"{name:12}{counted:14}"
            for size in sizes:
                command = [self.compile(self.write(name, make(size))), "--rng", "modern"]
                entries = sum(
                    int(figure["value"])
                    for figure in csv_rows(command)
                    if (figure["section"], figure["statistic"]) == ("blocks", "entries")
                )
                [seconds] = least_times(cpu_seconds, [command + ["--measure", "AC1"]], rounds=2)
                row += f"{size:8}{1e9 * seconds / entries:10.1f} "
            print(row, flush=True)

    def tools(self) -> None:
        print()
        for blocks in (30, 3000):
            source = self.write("line", long_line(blocks))
            command = [self.gpssc, source, "-o", self.scratch / "line"]
            [seconds] = least_times(wall_seconds, [command], rounds=3)
            print(f"Compiling {blocks} blocks: {seconds:.2f} s", flush=True)
        barber = self.compile(HERE / "barber.gps")
        [seconds] = least_times(wall_seconds, [[barber]])
        print(f"Starting, running and reporting one barber day: {1000 * seconds:.1f} ms")
        sweep = [barber, "--replications", "2000000", "--threads"]
        one, two = least_times(wall_seconds, [sweep + ["1"], sweep + ["2"]], rounds=3)
        print(f"Barber replications on two threads: {one / two:.2f}x one")


def main(build: Path, names: list[str]) -> None:
    known = [b.name for b in BENCHMARKS] + list(SHAPES) + ["tools"]
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    names = names or known
    bench = Bench(build)
    if benchmarks := [b for b in BENCHMARKS if b.name in names]:
        bench.models(benchmarks)
    if shapes := [name for name in SHAPES if name in names]:
        bench.shapes(shapes)
    if "tools" in names:
        bench.tools()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
