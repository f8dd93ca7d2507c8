import os
import socket

import pytest
from hypothesis import settings

pytest_plugins = ["tests.standin.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def dead_port():
    """A loopback port that is ours and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch, dead_port):
    """Keep every test away from the user's settings, caches, phone and adb server."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("ANDROID_", "ADB_", "LITETOP_")) or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LITETOP_HOME", str(home))
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(dead_port))
    monkeypatch.setenv("ADBUTILS_ADB_PATH", str(home / "no-adb"))
    for name in ("ADB_MDNS", "ADB_EMU", "ADB_USB"):
        monkeypatch.setenv(name, "0")
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
