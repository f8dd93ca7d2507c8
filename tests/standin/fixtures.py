"""Fixtures that put a stand-in phone behind a private adb server, and point the environment at it."""

import pytest

from tests.standin.phone import StandInPhone
from tests.standin.server import AdbServer


@pytest.fixture(scope="session")
def shared_adb_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.delenv("ADBUTILS_ADB_PATH", raising=False)  # other tests hide adb this way
        server = AdbServer(tmp_path_factory.mktemp("adb"))
    yield server
    server.close()


@pytest.fixture
def adb_server(shared_adb_server, private_environment, monkeypatch):
    """Running, with no phone attached."""
    for name, value in shared_adb_server.environment.items():
        monkeypatch.setenv(name, value)
    shared_adb_server.start()
    return shared_adb_server


@pytest.fixture
def make_phone(adb_server):
    """Takes the arguments of StandInPhone, and `plugged=False` for one that is not yet attached."""
    phones = []

    def make(*, plugged=True, **options):
        phones.append(StandInPhone(adb_server, **options))
        if plugged:
            phones[-1].plug()
        return phones[-1]

    yield make
    for phone in phones:
        phone.close()
    assert [fault for phone in phones for fault in phone.faults] == []


@pytest.fixture
def standin(make_phone):
    return make_phone()
