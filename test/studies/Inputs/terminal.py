"""terminal.py COMMAND...: prints the command's first progress line that gives a time, with standard
error on a terminal, and what follows Ctrl-C."""

import os
import pty
import signal
import subprocess
import sys

ours, theirs = pty.openpty()
child = subprocess.Popen(sys.argv[1:], stderr=theirs)
os.close(theirs)
try:
    shown = b""
    while b"left" not in shown:
        shown += os.read(ours, 1000)
    child.send_signal(signal.SIGINT)
    while b"summary" not in shown:
        shown += os.read(ours, 1000)
    print(shown.decode().replace("\x1b[K", "<erase>").replace("\r", "\n"))
finally:
    child.kill()
