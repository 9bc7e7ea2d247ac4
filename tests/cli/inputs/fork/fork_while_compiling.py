"""Forks 10 times during compilation, and prints the children's wait statuses. argv[1] is the package directory."""

import os
import signal
import sys
import threading
import warnings

sys.path.insert(0, sys.argv[1])
import riptide  # noqa: E402

warnings.simplefilter("ignore", DeprecationWarning)  # Python warns about fork() in a multi-threaded process
SMALL = "define void @f() {\n ret void\n}\n"
LARGE = "".join(SMALL.replace("@f", f"@f{index}") for index in range(300))
started, finished = threading.Event(), threading.Event()


def compile_until_finished():
    while not finished.is_set():
        riptide.compile(LARGE, cpu="gfx900")
        started.set()


thread = threading.Thread(target=compile_until_finished)
thread.start()
started.wait()
statuses = []
while len(statuses) < 10 and not any(statuses):
    child = os.fork()
    if child == 0:
        signal.alarm(30)
        os._exit(0 if "f" in riptide.compile(SMALL, cpu="gfx900").functions else 1)
    statuses.append(os.waitpid(child, 0)[1])
finished.set()
thread.join()
print(statuses)
