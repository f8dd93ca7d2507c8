"""`report --bundle`."""

from collections.abc import Callable
from pathlib import Path

import click

from ..analysis.snapshot import Run, Snapshot
from ..common.text import printable
from ..recording.bundle import BundleOptions, plan_bundle, write_bundle
from ..recording.history import History
from .consent import confirm_overwrite
from .reading import read_input
from .settings import Settings


def read_and_bundle(
    path: str,
    settings: Settings,
    on_drop: Callable[[Run], None],
    bundle: Path,
    *,
    force: bool,
    model: Path | None,
    app_lines: bool,
    mask_package: bool,
    include_model: bool,
) -> Snapshot:
    overwrite, history = confirm_overwrite(bundle, force), History()
    snapshot = read_input(path, settings, on_drop, history.add)
    plan = plan_bundle(history.lines(), BundleOptions(app_lines, mask_package, model, include_model))
    write_bundle(plan, bundle, overwrite=overwrite)
    click.echo(printable("\n".join((f"Wrote {bundle}.", *plan.summary))), err=True)
    return snapshot
