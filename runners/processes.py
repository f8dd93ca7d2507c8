"""Ending a child process together with whatever it started."""

import subprocess
from contextlib import suppress

import psutil


def end_tree(child: subprocess.Popen[bytes]) -> None:
    descendants = []
    if child.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(child.pid).children(recursive=True)
    child.kill()
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
    child.wait()
