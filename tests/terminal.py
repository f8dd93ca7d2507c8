"""A program on a real pseudo-terminal, as a user would run it. POSIX only."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
import threading
from contextlib import suppress

LITETOP = (sys.executable, "-m", "litetop.cli")
ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07]*\x07)")
ENTER_SCREEN, LEAVE_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"


class Terminal:
    def __init__(self, command, *, size=(120, 36), stdin=None, environment=None):
        self.output = bytearray()
        self._arrived = threading.Condition()
        self._master, self._slave = pty.openpty()
        self.resize(*size)
        self.modes_before = self.modes()
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            command,
            stdin=self._slave if stdin is None else stdin,
            stdout=self._slave,
            stderr=self._slave,
            env=inherited | {"TERM": "xterm-256color"} | (environment or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def modes(self):
        return termios.tcgetattr(self._master)

    def resize(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self._master, keys.encode())

    def shows(self, text, since=0, seconds=45):
        """Wait for text to be painted after byte `since` of the output, whatever its colours."""
        wanted = text.encode()
        with self._arrived:
            return self._arrived.wait_for(lambda: wanted in ESCAPE.sub(b"", self.output[since:]), seconds)

    def finish(self, seconds=60):
        """Wait for the program to end, and return its status."""
        status = self.process.wait(seconds)
        self.modes_after = self.modes()
        os.close(self._slave)
        self._reader.join(seconds)
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not hasattr(self, "modes_after"):
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(15)
            self.process.kill()
            self.finish()
        os.close(self._master)

    def _read(self):
        with suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(self._master, 1 << 16):
                with self._arrived:
                    self.output += data
                    self._arrived.notify_all()
