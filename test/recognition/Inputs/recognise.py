"""Runs a table of small models with no --dialect, and checks how each is taken.

    recognise.py TABLE SCRATCH

A case starts with "== DIALECT" if nothing may be noted, or with "== DIALECT: WORDS" if a note must
name the dialect and hold the words. Its lines are followed by a few blocks whose report differs in
every dialect, or stand around them if one is "...". The report must be that of --dialect DIALECT.
"""

import pathlib
import re
import subprocess
import sys

BLOCKS = " GENERATE 1000,900\n TERMINATE 1\n START 3\n"


def run(model, *options):
    command = ["gpssc", "run", "-O0", model, *options]
    return subprocess.run(command, capture_output=True, text=True)


def fault(model, dialect, words):
    guessed, told = run(model), run(model, "--dialect", dialect)
    notes = [line for line in guessed.stderr.splitlines() if "note: taking" in line]
    if guessed.returncode or told.returncode:
        return "it fails:\n" + (guessed.stderr if guessed.returncode else told.stderr)
    if guessed.stdout != told.stdout:
        return f"the report is another dialect's: {notes}"
    if "note: taking" in told.stderr:
        return "there is a note in spite of --dialect"
    if words is None:
        return f"unwanted {notes}" if notes else None
    if len(notes) != 1 or f"as --dialect {dialect}" not in notes[0] or words not in notes[0]:
        return f"wrong notes: {notes}"
    return None


def main(table, scratch):
    parts = re.split(r"^== (\w+)(?:: (.*))?\n", pathlib.Path(table).read_text(), flags=re.M)
    sound = len(parts) > 1
    for dialect, words, lines in zip(parts[1::3], parts[2::3], parts[3::3]):
        text = lines.replace("...\n", BLOCKS) if "...\n" in lines else lines + BLOCKS
        pathlib.Path(scratch).write_text(text)
        if problem := fault(scratch, dialect, words):
            print(f"expected {dialect} for\n{text}but {problem}\n")
            sound = False
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
