"""Compiling models, and timing commands."""

import csv
import io
import resource
import subprocess
import time
from pathlib import Path
from typing import Callable

HERE = Path(__file__).parent
Command = list[str | Path]


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_bytes(command: Command) -> int:
    """A child of this process would inherit its peak, so a small one must stand between."""
    timed = ["/usr/bin/time", "--format", "%M", *command]
    return 1024 * int(subprocess.run(timed, capture_output=True, check=True).stderr)


def least_times(
    timer: Callable[[Command], float], commands: list[Command], rounds: int = 5
) -> list[float]:
    """Takes turns, so that a drift in the machine's speed reaches all alike."""
    table = [[timer(command) for command in commands] for _ in range(rounds)]
    return [min(times) for times in zip(*table)]


def csv_rows(command: Command) -> list[dict[str, str]]:
    output = subprocess.check_output(command + ["--format", "csv"], text=True)
    return list(csv.DictReader(io.StringIO(output)))


class Workshop:
    def __init__(self, build: Path):
        self.gpssc, self.scratch = build / "bin/gpssc", build / "bench"
        self.scratch.mkdir(exist_ok=True)

    def write(self, name: str, text: str) -> Path:
        source = self.scratch / f"{name}.gps"
        source.write_text(text)
        return source

    def compile_command(self, source: Path, dialect: str = "world") -> Command:
        model = self.scratch / f"{source.stem}-{dialect}"
        return [self.gpssc, source, "--dialect", dialect, "-o", model]

    def compile(self, source: Path, dialect: str = "world") -> Path:
        command = self.compile_command(source, dialect)
        subprocess.run(command, check=True)
        return Path(command[-1])

    def compile_cpp(self, name: str, *options: str) -> Path:
        program = self.scratch / name
        command = ["g++", "-O3", "-march=native", HERE / f"{name}.cpp", *options, "-o", program]
        subprocess.run(command, check=True)
        return program
