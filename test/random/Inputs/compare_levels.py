"""Compiles random models at -O0 and -O2, and requires that they behave alike.

Model number i of a batch has seed SEED + i, so `--seed S --count 1` repeats one failure, and
`generator.py S DIALECT` prints its model.
"""

import argparse
import concurrent.futures
import dataclasses
import difflib
import functools
import itertools
import json
import pathlib
import re
import subprocess
import sys
import tempfile

import crowds
import generator
from dialects import DIALECTS
from rescan_fragments import DATA, DATA_FILE

STATEMENTS = pathlib.Path(__file__).resolve().parents[3] / "include/gpssc/language/Statements.def"
TIME_LIMIT = 120
# Two runs that stop at the same early error agree, but show little.
LEAST_FINISHED = 0.9
RUN_TIME_ERROR = 1


class Failure(Exception):
    pass


@dataclasses.dataclass
class Outcome:
    failure: str = ""
    finished: bool = False
    entered: frozenset = frozenset()


def execute(command, directory):
    try:
        return subprocess.run(
            command, cwd=directory, capture_output=True, text=True, errors="backslashreplace",
            stdin=subprocess.DEVNULL, timeout=TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{' '.join(command)}: still running after {TIME_LIMIT} s") from None


def option_sets(seed):
    yield []
    yield ["--rng", "modern", "--seed", str(seed)]
    # These reach the model from outside, after the optimiser has proved what it could.
    summary = ["--replications", "3", "--threads", "1"]
    extras = [
        summary,
        [*summary, "--measure", f"N{seed % 9 + 1}", "--measure", f"W{seed % 7 + 1}"],
        ["--command", "RESET", "--command", "START 9"],
        ["--trace"],
    ]
    yield extras[seed % len(extras)]


def run_both(directory, options):
    """Returns the result that both levels agree on."""
    options = ["--format", "json", *options]
    plain, optimised = (execute(["./model", *options], directory / level) for level in ("O0", "O2"))
    for level, result in ("-O0", plain), ("-O2", optimised):
        if result.returncode not in (0, RUN_TIME_ERROR):
            status = result.returncode
            raise Failure(f"{level} {' '.join(options)}: exit status {status}\n{result.stderr}")
    transcripts = [
        f"exit status {r.returncode}\n{r.stderr}\nstandard output\n{r.stdout}".splitlines(True)
        for r in (plain, optimised)
    ]
    if transcripts[0] != transcripts[1]:
        difference = itertools.islice(difflib.unified_diff(*transcripts, "-O0", "-O2"), 60)
        raise Failure(f"the levels differ with {' '.join(options)}\n{''.join(difference)}")
    return plain


def entered_blocks(output):
    try:
        reports = json.loads(output)["reports"]
    except ValueError as error:
        raise Failure(f"the output is not JSON: {error}") from None
    return frozenset(b["type"] for report in reports for b in report["blocks"] if b["entries"])


def check(compiler, generate, dialect, seed):
    with tempfile.TemporaryDirectory(prefix="gpssc-random-") as name:
        directory = pathlib.Path(name)
        (directory / "model.gps").write_text(generate(seed, dialect))
        try:
            for level in "O0", "O2":
                (directory / level).mkdir()
                (directory / level / DATA_FILE).write_text(DATA)
                options = ["--dialect", dialect, f"-{level}", "-o", f"{level}/model"]
                built = execute([compiler, "model.gps", *options], name)
                if built.returncode:
                    raise Failure(f"-{level} does not compile ({built.returncode})\n{built.stderr}")
            first, *_ = [run_both(directory, options) for options in option_sets(seed)]
            if first.returncode:
                return Outcome()
            return Outcome(finished=True, entered=entered_blocks(first.stdout))
        except Failure as failure:
            return Outcome(failure=str(failure))


def batch_faults(outcomes, dialect):
    if sum(outcome.finished for outcome in outcomes) < LEAST_FINISHED * len(outcomes):
        yield f"fewer than {LEAST_FINISHED:.0%} of the models ran to the end"
    blocks = set(re.findall(r'^BLOCK\(\w+,\s*"(\w+)"', STATEMENTS.read_text(), re.MULTILINE))
    if not blocks:
        yield f"no blocks found in {STATEMENTS}"
    # HELP needs a C++ file; test/foreign runs it at both levels.
    blocks -= DIALECTS[dialect].absent_blocks | {"HELP"}
    if missed := blocks.difference(*(outcome.entered for outcome in outcomes)):
        yield f"never entered: {' '.join(sorted(missed))}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first model's seed")
    parser.add_argument("--count", type=int, default=150, help="how many models")
    parser.add_argument("--dialect", choices=DIALECTS, default="world")
    parser.add_argument(
        "--coverage", action="store_true",
        help="require that most models finish and that every block of the dialect is entered",
    )
    parser.add_argument("--crowds", action="store_true", help="take the models of crowds.py")
    parser.add_argument("--jobs", type=int, default=1, help="how many to check at once")
    parser.add_argument("--gpssc", default="gpssc", help="the compiler (default: from PATH)")
    arguments = parser.parse_args()
    compiler, dialect = arguments.gpssc, arguments.dialect
    if "/" in compiler:
        compiler = str(pathlib.Path(compiler).absolute())

    generate = (crowds if arguments.crowds else generator).generate
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    outcomes = []
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        checked = pool.map(functools.partial(check, compiler, generate, dialect), seeds)
        for seed, outcome in zip(seeds, checked):
            outcomes.append(outcome)
            if outcome.failure:
                model = generate(seed, dialect)
                print(f"FAILED seed {seed}: {outcome.failure}\n{model}", flush=True)

    failed = sum(bool(outcome.failure) for outcome in outcomes)
    finished = sum(outcome.finished for outcome in outcomes)
    print(f"{len(outcomes)} models: {finished} ran to the end, {failed} failed")
    faults = list(batch_faults(outcomes, dialect)) if arguments.coverage else []
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if failed or faults else 0


if __name__ == "__main__":
    sys.exit(main())
