"""`litetop record`: a recording with no screen."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..common.errors import LitetopError
from ..common.text import plural, printable
from .consent import confirm_overwrite
from .options import FILE, force_option, package_option, serial_option, setup_note, timing_pattern_option
from .settings import load_settings

if TYPE_CHECKING:
    from ..session.live import Session
    from ..session.recorder import Recorder

POLL_SECONDS = 0.1


@click.command("record")
@click.argument("file", type=FILE)
@serial_option
@package_option
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    metavar="N",
    help="Stop after this long. Without it, Ctrl-C stops.",
)
@timing_pattern_option
@force_option
def command(file: Path, seconds: float | None, force: bool, **flags: Any) -> None:
    """Record the phone to FILE, with no screen."""
    from ..device.choice import find_phone
    from ..device.watch import PhoneSource
    from ..session.live import Session
    from ..session.recorder import Recorder

    settings = load_settings(**flags)
    overwrite = confirm_overwrite(file, force)
    serial = find_phone(settings.serial).serial
    session = Session()
    with Recorder(session, auto=False) as recorder, session:
        session.emit([setup_note(settings)])
        recorder.start(file, overwrite=overwrite)
        session.start(PhoneSource(serial, settings.package))
        _say(f"Recording {serial} to {file}. Ctrl-C stops.")
        _wait(session, recorder, seconds)
    if failure := recorder.failure or session.failure:
        raise LitetopError(str(failure))
    snapshot = session.snapshot()
    _say(f"Recorded {plural(len(snapshot.runs) + snapshot.runs_dropped, 'run')} to {file}.")
    _say(snapshot.runs[-1].verdict if snapshot.runs else snapshot.why_empty or "")


def _wait(session: "Session", recorder: "Recorder", seconds: float | None) -> None:
    """Until the time is up, something fails or Ctrl-C, telling when the phone goes and comes back."""
    import contextlib
    import time

    deadline, away = None, False
    with contextlib.suppress(KeyboardInterrupt):
        while not (recorder.failure or session.failure or (deadline and time.monotonic() > deadline)):
            time.sleep(POLL_SECONDS)
            link = session.snapshot().link
            # The time counts from the first answer, so that a short recording still gets the backlog.
            if link and seconds and deadline is None:
                deadline = time.monotonic() + seconds
            if link and away != (link.state != "live"):
                away = not away
                _say(link.detail if away else "The phone is back.")


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
