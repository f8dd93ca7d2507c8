"""The output of one command on a phone, as it arrives."""

import itertools
import re
import socket
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, Self

from adbutils import AdbConnection

from .errors import PhoneGoneError, talking_to

Framing = Literal["packets", "marker", "none"]
"""How the exit status comes: in a packet of shell v2, as a last line, or not at all."""

STATUS_MARKER = "X4EXIT:"
MAX_LINE_BYTES = 1 << 20
_READ_BYTES = 1 << 18
_MARKED = re.compile(rf"(.*){STATUS_MARKER}(\d+)", re.DOTALL)
_PACKET = struct.Struct("<BI")
_STDOUT, _STDERR, _EXIT = 1, 2, 3


class Line(NamedTuple):
    text: str
    stderr: bool = False
    """Always false before Android 7, which mixes the two."""


class Stream:
    """Read it once, from one thread. Any thread may `abort` it.

    `unplugged` tells a pulled cable from a shell that ended without stating a status.
    """

    def __init__(
        self,
        connection: AdbConnection,
        party: str,
        framing: Framing,
        timeout: float | None,
        unplugged: Callable[[], bool],
    ) -> None:
        self.status: int | None = None
        """Set once the output has been read to its end. It stays None after `abort`, or if unstated."""
        self.aborted = False
        self._socket = connection.conn
        self._party, self._framing, self._unplugged = party, framing, unplugged
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._socket.settimeout(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def abort(self) -> None:
        """End the reading quietly. The phone sends the command SIGHUP."""
        self.aborted = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def chunks(self) -> Iterator[bytes]:
        """The bytes of stdout."""
        return (data for channel, data in self._pieces() if channel == _STDOUT)

    def lines(self) -> Iterator[Line]:
        """Raises `PhoneGoneError` where the cable is pulled, without the half line that was on its way."""
        return itertools.chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[Line]]:
        """The lines, grouped as they arrived."""
        rest = {_STDOUT: b"", _STDERR: b""}
        for channel, data in self._pieces():
            *whole, unfinished = (rest[channel] + data).split(b"\n")
            rest[channel] = unfinished[:MAX_LINE_BYTES]
            yield [line for text in whole for line in self._decode(text, channel)]
        if self.aborted:
            return
        if self._framing != "none" and self.status is None and self._unplugged():
            raise PhoneGoneError(f"lost the connection to {self._party}")
        yield [line for channel, text in rest.items() if text for line in self._decode(text, channel)]

    def _decode(self, line: bytes, channel: int) -> Iterator[Line]:
        text = line.rstrip(b"\r").decode(errors="replace")
        if self._framing == "marker" and (marked := _MARKED.fullmatch(text)):
            text, self.status = marked[1], int(marked[2])
            if not text:
                return
        yield Line(text, channel == _STDERR)

    def _pieces(self) -> Iterator[tuple[int, bytes]]:
        if self._framing != "packets":
            yield from ((_STDOUT, data) for data in iter(self._receive, b""))
            return
        pending = b""
        for data in iter(self._receive, b""):
            pending += data
            while len(pending) >= _PACKET.size:
                channel, length = _PACKET.unpack_from(pending)
                end = _PACKET.size + length
                if len(pending) < end:
                    break
                payload, pending = pending[_PACKET.size : end], pending[end:]
                if channel == _EXIT:
                    self.status = int.from_bytes(payload, "little")
                    return
                if channel in (_STDOUT, _STDERR):
                    yield channel, payload

    def _receive(self) -> bytes:
        with talking_to(self._party):
            if self._deadline is not None:
                left = self._deadline - time.monotonic()
                if left <= 0:
                    raise TimeoutError
                self._socket.settimeout(left)
            try:
                return b"" if self.aborted else self._socket.recv(_READ_BYTES)
            except OSError:
                if self.aborted:
                    return b""
                raise
