"""transcript.py [--update] PAGE...: runs the commands in the console blocks of Markdown pages, in the
current folder, and checks that they print what the page shows. --update rewrites the page."""

import difflib
import re
import subprocess
import sys


def rerun(block):
    text = ""
    for command in re.findall(r"^\$ ((?:.*\\\n)*.*)\n", block[1], re.M):
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        text += f"$ {command}\n{done.stdout}"
    return f"```console\n{text}```"


differs = False
for path in (word for word in sys.argv[1:] if word != "--update"):
    with open(path) as file:
        shown = file.read()
    actual, blocks = re.subn(r"```console\n(.*?)```", rerun, shown, flags=re.S)
    assert blocks, f"{path} has no console block"
    if "--update" in sys.argv:
        with open(path, "w") as file:
            file.write(actual)
    elif actual != shown:
        sys.stdout.writelines(difflib.unified_diff(shown.splitlines(True), actual.splitlines(True)))
        differs = True
sys.exit(differs)
