"""Runs a command under a cap on memory, and measures it. It needs only the standard library."""

import os
import pty
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass

MEMORY_CAP = 2 << 30


@dataclass(frozen=True)
class Timing:
    status: int
    seconds: float
    megabytes: float
    errors: str

    @property
    def is_stopped(self) -> bool:
        return self.status == 3 and "the timeout is" in self.errors


def measure(command: list[str], patience: float, typed: str | None = None, interrupt: float | None = None) -> Timing:
    """With `typed`, the input is a terminal. After `interrupt` seconds comes a Ctrl-C, and after `patience` a kill."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, (typed or "").encode())
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            ["/bin/sh", "-c", f'ulimit -v {MEMORY_CAP // 1024} && exec "$@"', "sh", *command],
            stdin=terminal if typed else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env={"TERM": "dumb"},
        )
        signals = [(patience, signal.SIGKILL), *([(interrupt, signal.SIGINT)] if interrupt else [])]
        timers = [threading.Timer(seconds, os.kill, [child.pid, kind]) for seconds, kind in signals]
        for timer in timers:
            timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        for timer in timers:
            timer.cancel()
        errors.seek(0)
        said = errors.read().decode(errors="replace")
    os.close(keyboard)
    os.close(terminal)
    return Timing(os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss / 1024, said)
