"""adbd's file transfer service."""

import stat
import struct

CHUNK = 64 * 1024


def serve_sync(phone, channel):
    while (request := _header(channel))[0] in (b"STAT", b"RECV", b"SEND"):
        name = channel.read(request[1]).decode()
        try:
            {b"STAT": _stat, b"RECV": _send_file, b"SEND": _receive_file}[request[0]](phone, channel, name)
        except BrokenPipeError:
            raise
        except OSError as error:
            reason = error.strerror.encode()
            channel.write(b"FAIL" + struct.pack("<I", len(reason)) + reason)
            return


def _header(channel):
    return struct.unpack("<4sI", channel.read(8))


def _stat(phone, channel, name):
    path = phone.path(name)
    found = path.stat() if path.exists() else None
    values = (found.st_mode, found.st_size, int(found.st_mtime)) if found else (0, 0, 0)
    channel.write(b"STAT" + struct.pack("<III", *values))


def _send_file(phone, channel, name):
    with phone.path(name).open("rb") as file:
        while data := file.read(CHUNK):
            channel.write(b"DATA" + struct.pack("<I", len(data)) + data)
    channel.write(b"DONE" + bytes(4))


def _receive_file(phone, channel, name):
    """Like adbd, it unlinks the old file first and removes what a failed push leaves."""
    name, _, mode = name.rpartition(",")
    path = phone.path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    try:
        with path.open("wb") as file:
            while (header := _header(channel))[0] == b"DATA":
                file.write(channel.read(header[1]))
    except BrokenPipeError:
        path.unlink(missing_ok=True)
        raise
    path.chmod(stat.S_IMODE(int(mode)))
    channel.write(b"OKAY" + bytes(4))
