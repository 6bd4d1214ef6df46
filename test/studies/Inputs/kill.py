"""kill.py FOLDER COMMAND...: kills the command twenty times as it fills the folder, resuming each
time, and then lets it finish.

The moments are drawn by the size of the results, so that they fall within the study on any machine.
"""

import os
import random
import shutil
import signal
import subprocess
import sys

folder, *command = sys.argv[1:]
command += ["--out", folder, "--resume"]
records = os.path.join(folder, "replications.csv")


def size():
    return os.path.getsize(records) if os.path.exists(records) else 0


subprocess.run(command, capture_output=True)
whole = size()
shutil.rmtree(folder)

chance = random.Random(1)
killed = 0
for moment in sorted(chance.randrange(whole * 9 // 10) for _ in range(20)):
    # The last kill may have come late, and a kill can cut a line anywhere.
    if size() > moment * 0.95:
        os.truncate(records, int(moment * 0.95))
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None and size() < moment:
        os.sched_yield()
    child.kill()
    killed += child.wait() == -signal.SIGKILL
assert killed >= 10, f"only {killed} kills came before the end"
os.execv(command[0], command)
