"""Time and peak memory of a child process.

A child's peak memory starts from its parent's, so a script that reports it must import and hold little.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

AUG = Path(sys.executable).with_name("aug")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: object


def measure_process(*command, directory=None, read_output=None):
    """Run `command` in `directory`. `read_output` consumes its standard output, or else that is discarded."""
    stdout, started = subprocess.PIPE if read_output else subprocess.DEVNULL, time.perf_counter()
    with subprocess.Popen(list(map(str, command)), cwd=directory, stdout=stdout) as process:
        output = read_output and read_output(process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} {command[1]} exited with status {os.waitstatus_to_exitcode(status)}.")
    seconds = time.perf_counter() - started
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)
