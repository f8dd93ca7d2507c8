"""`python -m tests.standin`: a private adb server and a phone with a busy app, to try litetop against."""

import argparse
import shlex
import signal
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from tests.standin import activity
from tests.standin.app import ModelApp, activity_manager
from tests.standin.benchmark import Benchmark
from tests.standin.phone import StandInPhone
from tests.standin.server import AdbServer
from tests.standin.transport import in_background


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.standin", description=__doc__)
    parser.add_argument("--api", type=int, default=34, help="Android API level")
    parser.add_argument("--rate", type=float, default=20, help="inferences a second; 0 for a quiet phone")
    parser.add_argument("--flood", type=int, default=0, help="lines of noise a second")
    options = parser.parse_args()
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopped.set())
    with tempfile.TemporaryDirectory() as folder, closing(AdbServer(Path(folder))) as server:
        server.start()
        with closing(StandInPhone(server, api=options.api)) as phone:
            phone.add_package(activity.PACKAGE, activity.RUNTIME_LIBRARIES)
            manager = activity_manager(phone)
            manager.activities[activity.PACKAGE] = lambda pid, _, ended: in_background(
                activity.live, phone, pid, ended, options.rate
            )
            manager.start(activity.PACKAGE)
            Benchmark(phone).install()
            ModelApp(phone)
            phone.plug()
            if options.flood:
                in_background(activity.flood, phone, stopped, options.flood)
            print(
                "export",
                shlex.join(f"{name}={value}" for name, value in server.environment.items()),
                flush=True,
            )
            while not stopped.wait(0.5):
                pass


if __name__ == "__main__":
    main()
