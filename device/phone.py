"""One phone: run commands on it and move files. Any thread may use it."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from adbutils import AdbConnection, AdbDevice, Sync

from .errors import PhoneError, PhoneTimeoutError, talking_to
from .server import ANSWER_SECONDS, Server
from .stream import STATUS_MARKER, Stream

Command = str | Sequence[str]
"""A list of words is quoted. A string is shell syntax, so pass what goes into it through `shlex.quote`."""

SHELL_SECONDS = 30
_MAX_SERVICE_BYTES = 0xFFFF


class Result(NamedTuple):
    status: int | None
    out: str
    err: str
    """Empty before Android 7, where it is part of `out`."""

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def text(self) -> str:
        """All that the command printed."""
        return "\n".join(part for part in (self.out, self.err) if part)


class Phone:
    """Every method may raise a `PhoneError`."""

    def __init__(self, server: Server, serial: str) -> None:
        self.serial = serial
        self._device = AdbDevice(server, serial)
        self._party = f"the phone {serial}"

    @cached_property
    def has_shell_v2(self) -> bool:
        with talking_to(self._party), self._device.open_transport("features", ANSWER_SECONDS) as connection:
            return "shell_v2" in connection.read_string_block().split(",")

    def shell(self, command: Command, timeout: float = SHELL_SECONDS) -> Result:
        """Run to the end. Lines end in LF on every phone, and the last has no ending."""
        with self.stream(command, timeout) as stream:
            lines = list(stream.lines())
        out = "\n".join(line.text for line in lines if not line.stderr)
        return Result(stream.status, out, "\n".join(line.text for line in lines if line.stderr))

    def ask(self, command: Command, timeout: float = SHELL_SECONDS) -> str | None:
        """The output, or None where the tool is missing, is denied or hangs."""
        try:
            answer = self.shell(command, timeout)
        except PhoneTimeoutError:
            return None
        return answer.out if answer.ok else None

    def stream(self, command: Command, timeout: float | None = None) -> Stream:
        """Start a command, to read its `lines`. `timeout` is for the whole of it; there is no idle limit."""
        if self.has_shell_v2:
            return Stream(self.open(f"shell,v2,raw:{_script(command)}"), self.serial, "packets", timeout)
        service = f"shell:{_script(command)}; echo {STATUS_MARKER}$?"
        return Stream(self.open(service), self.serial, "marker", timeout)

    def binary(self, command: Command, timeout: float | None = None) -> Stream:
        """Start a command, to read its stdout unchanged as `chunks`. Phones before Android 5 refuse."""
        return Stream(self.open(f"exec:{_script(command)} 2>/dev/null"), self.serial, "none", timeout)

    @contextmanager
    def sync(self) -> Iterator[Sync]:
        """adbutils' file transfer, with its errors turned into ours."""
        with talking_to(self._party):
            yield self._device.sync

    def open(self, service: str) -> AdbConnection:
        """A connection to any service of the phone's adbd, such as `sync:`. The caller closes it."""
        if not _sendable(service):
            raise PhoneError("adb cannot send a name that is not UTF-8, holds a NUL, or is that long")
        with talking_to(self._party):
            connection = self._device.open_transport(timeout=ANSWER_SECONDS)
            try:
                connection.send_command(service)
                connection.check_okay()
            except BaseException:
                connection.close()
                raise
            return connection


def _sendable(service: str) -> bool:
    try:
        return len(service.encode()) <= _MAX_SERVICE_BYTES and "\0" not in service
    except UnicodeEncodeError:
        return False


def _script(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(command)
