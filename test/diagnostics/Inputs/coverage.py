"""Fails unless each diagnostic is marked in a test that goes on to check its words."""

import pathlib
import re
import sys

table, tests = map(pathlib.Path, sys.argv[1:])
defined = {
    name: (severity.lower(), message)
    for name, severity, message in re.findall(
        r'^DIAGNOSTIC\((\w+), +(\w+), +"(.*)"\)$', table.read_text(), re.MULTILINE
    )
}
assert defined


def is_checked(name, text):
    """Whether a FileCheck line has the severity, and then three words of the message in a row."""
    severity, message = defined[name]
    pieces = [piece.split() for piece in re.split(r"\{\d*\}", message)]
    length = min(3, max(map(len, pieces)))
    phrases = [
        " ".join(words[i : i + length]) for words in pieces for i in range(len(words) - length + 1)
    ]
    # A marker covers the checks up to the next group of markers.
    text = re.split(r"\n(?!.*DIAGNOSTIC:).*\n.*DIAGNOSTIC:", text)[0]
    checks = re.findall(rf"^[;*/ ]*(?!RUN)[A-Z][-A-Z0-9]*:.*\b{severity}: (.*)", text, re.MULTILINE)
    return any(phrase in check for phrase in phrases for check in checks)


faults, unmarked = [], set(defined)
for path in sorted(tests.rglob("*")):
    text = path.read_text(errors="replace") if path.suffix in (".gps", ".test") else ""
    for marker in re.finditer(r"DIAGNOSTIC: (\w+)", text):
        name = marker[1]
        unmarked.discard(name)
        if name not in defined:
            faults.append(f"{path}: there is no diagnostic {name}")
        elif "FileCheck" not in text or not is_checked(name, text[marker.end() :]):
            faults.append(f"{path}: no FileCheck line after the marker has the words of {name}")
faults += [f"no test is marked for {name}" for name in sorted(unmarked)]
sys.exit("\n".join(faults) or None)
