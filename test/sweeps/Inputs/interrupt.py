"""interrupt.py COMMAND...: runs the command, and presses Ctrl-C once it has used some CPU time."""

import os
import signal
import subprocess
import sys
import time


def cpu_seconds(pid):
    with open(f"/proc/{pid}/stat") as stat:
        fields = stat.read().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


child = subprocess.Popen(sys.argv[1:])
try:
    # Unlike a pause, CPU time shows that the run has begun however busy the machine is.
    while child.poll() is None and cpu_seconds(child.pid) < 0.1:
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    sys.exit(child.wait(timeout=60))
finally:
    child.kill()
