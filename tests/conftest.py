import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's settings, caches, phone and adb server."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("ANDROID_", "ADB_", "LITETOP_")) or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LITETOP_HOME", str(home))
    for name in ("ADB_MDNS", "ADB_EMU", "ADB_USB"):
        monkeypatch.setenv(name, "0")
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
