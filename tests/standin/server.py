"""The real adb server, on a private port and with a private home."""

import os
import shlex
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from adbutils import adb_path

from tests.waiting import wait_for

LOOPBACK = "127.0.0.1"


class AdbServer:
    def __init__(self, folder: Path):
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port = probe.getsockname()[1]
        # Whoever starts a server with this, the product included, gets one that sees no real phone or key.
        self._adb = folder / "adb"
        home = shlex.quote(str(folder))
        self._adb.write_text(
            f"#!/bin/sh\nexport HOME={home} TMPDIR={home} ADB_MDNS=0 ADB_EMU=0 ADB_USB=0\n"
            f'exec {shlex.quote(adb_path())} "$@"\n'
        )
        self._adb.chmod(0o755)
        self.environment = {"ANDROID_ADB_SERVER_PORT": str(self.port), "ADBUTILS_ADB_PATH": str(self._adb)}
        self._process = None

    def start(self):
        if not self.running():
            self._process = subprocess.Popen(
                [self._adb, "-L", f"tcp:{self.port}", "server", "nodaemon"],
                env={"PATH": os.defpath},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            wait_for(self.running)

    def running(self):
        try:
            return bool(self.ask("host:version"))
        except OSError:
            return False

    def kill(self):
        """End the server on this port, whether we or the product started it."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None
        else:
            with suppress(OSError):
                self.ask("host:kill")
            wait_for(lambda: not self.running())

    def close(self):
        self._adb.unlink()
        self.kill()

    def ask(self, request):
        with socket.create_connection((LOOPBACK, self.port), timeout=30) as connection:
            connection.sendall(b"%04x%s" % (len(request), request.encode()))
            return connection.makefile("rb").read()[8:].decode()

    def state(self, serial):
        return dict(line.split("\t") for line in self.ask("host:devices").splitlines()).get(serial)
