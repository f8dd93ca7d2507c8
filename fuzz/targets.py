"""Each reader, followed by everything that uses what it read. Only a LitetopError may come out."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from litetop.analysis.engine import Analysis
from litetop.analysis.notes import Setup
from litetop.analysis.report import report_json
from litetop.common.errors import LitetopError
from litetop.model.as_json import inspection_json
from litetop.model.inspection import inspect_model
from litetop.recording.archive import RECORDING_MEMBER
from litetop.recording.bundle import BundleOptions, plan_bundle
from litetop.recording.history import History
from litetop.recording.reader import read_recording
from litetop.session.inputs import Input

from . import seeds


class Target(NamedTuple):
    read: Callable[[Path], None]
    seeds: Callable[[], list[bytes]]

    def run(self, data: bytes, scratch: Path) -> None:
        path = scratch / "input"
        path.write_bytes(data)
        self.read(path)


def _report(path: Path) -> None:
    analysis, history = Analysis(), History()
    try:
        for entries, t in Input(str(path)).batches(Setup()):
            history.add(analysis.feed(entries), t)
    except LitetopError:
        return
    json.dumps(report_json(analysis.snapshot()), allow_nan=False)
    # Whatever litetop could read, it can put in a bundle and read back.
    plan = plan_bundle(history.lines(), BundleOptions(app_lines=True, mask_package=True))
    list(read_recording([plan.contents[RECORDING_MEMBER]], "the bundle"))


def _inspect(path: Path) -> None:
    with suppress(LitetopError):
        json.dumps(inspection_json(inspect_model(path)), allow_nan=False)


TARGETS = {
    "log": Target(_report, seeds.logs),
    "recording": Target(_report, seeds.recordings),
    "bundle": Target(_report, seeds.bundles),
    "model": Target(_inspect, seeds.models),
}
