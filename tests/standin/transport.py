"""The phone's end of the ADB transport protocol: one connection, many streams."""

import itertools
import os
import queue
import socket
import struct
import threading
from contextlib import suppress

HEADER = struct.Struct("<4sIIIII")
VERSION = 0x01000000
MAX_PAYLOAD = 256 * 1024
AUTH_TOKEN, AUTH_SIGNATURE = 1, 2


def in_background(target, *args):
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread


class Channel:
    """One stream. Reading and writing raise BrokenPipeError once it is closed."""

    def __init__(self, transport, local, remote):
        self.closed = threading.Event()
        self.on_close = lambda: None
        self._transport, self._ids = transport, (local, remote)
        self._incoming = queue.SimpleQueue()
        self._unread = bytearray()
        self._may_write = threading.Semaphore()
        self._writing = threading.Lock()

    def write(self, data):
        with self._writing:
            for start in range(0, len(data), MAX_PAYLOAD):
                self._await_turn()
                self._transport.send_data(self._ids, data[start : start + MAX_PAYLOAD])

    def read(self, count):
        while len(self._unread) < count:
            data = self._incoming.get()
            if data is None:
                raise BrokenPipeError
            self._unread += data
            self._transport.send(b"OKAY", *self._ids)
        data = bytes(self._unread[:count])
        del self._unread[:count]
        return data

    def finish(self):
        with self._writing, suppress(BrokenPipeError):
            self._await_turn()
            self._transport.send(b"CLSE", *self._ids)
        self.handle(b"CLSE", b"")

    def handle(self, command, payload):
        if command == b"WRTE":
            self._incoming.put(payload)
        elif command == b"OKAY":
            self._may_write.release()
        elif command == b"CLSE" and not self.closed.is_set():
            self.closed.set()
            self._incoming.put(None)
            self._may_write.release()
            self.on_close()

    def _await_turn(self):
        if not self.closed.is_set():
            self._may_write.acquire()
        if self.closed.is_set():
            raise BrokenPipeError


class Transport:
    def __init__(self, connection, phone):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection, self._phone = connection, phone
        self._channels = {}
        self._ids = itertools.count(1)
        self._sending = threading.Lock()
        self._reader = in_background(self._serve)

    def cut(self):
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def greet(self):
        self.send(b"CNXN", VERSION, MAX_PAYLOAD, self._phone.banner().encode())

    def send(self, command, first, second, payload=b""):
        magic = int.from_bytes(command, "little") ^ 0xFFFFFFFF
        # Current servers ignore the checksum, and summing a flood would cost more than sending it.
        checksum = sum(payload) if command != b"WRTE" else 0
        with self._sending, suppress(OSError):
            self._connection.sendall(
                HEADER.pack(command, first, second, len(payload), checksum, magic) + payload
            )

    def send_data(self, ids, data):
        allowed = self._phone.cable.carry(len(data))
        if allowed:
            self.send(b"WRTE", *ids, data[:allowed])
        if allowed < len(data):
            self._phone.unplug()

    def _serve(self):
        with self._connection, self._connection.makefile("rb") as incoming, suppress(OSError):
            while len(header := incoming.read(HEADER.size)) == HEADER.size:
                command, first, second, length, _, _ = HEADER.unpack(header)
                self._handle(command, first, second, incoming.read(length))
        for channel in list(self._channels.values()):
            channel.handle(b"CLSE", b"")

    def _handle(self, command, first, second, payload):
        if command == b"CNXN" and self._phone.authorized:
            self.greet()
        elif command == b"CNXN" or (command, first) == (b"AUTH", AUTH_SIGNATURE):
            self.send(b"AUTH", AUTH_TOKEN, 0, os.urandom(20))
        elif command == b"OPEN":
            self._open(first, payload.rstrip(b"\0").decode(errors="surrogateescape"))
        elif command == b"WRTE" and self._phone.cable.carry(len(payload)) < len(payload):
            self._phone.unplug()
        elif channel := self._channels.get(second):
            channel.handle(command, payload)

    def _open(self, remote, name):
        service = self._phone.service(name)
        if service is None:
            self.send(b"CLSE", 0, remote)
            return
        local = next(self._ids)
        channel = self._channels[local] = Channel(self, local, remote)
        self.send(b"OKAY", local, remote)

        def serve():
            try:
                with suppress(BrokenPipeError):
                    service(channel)
            finally:
                channel.finish()
                del self._channels[local]

        in_background(serve)


class Cable:
    """Carries any amount, unless it has been told when to come loose."""

    def __init__(self):
        self.bytes_left = None

    def carry(self, count):
        left = self.bytes_left
        if left is None:
            return count
        self.bytes_left = left - count if count <= left else None
        return min(count, left)
