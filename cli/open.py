"""`litetop open`."""

from typing import Any

import click

from . import options
from .launch import launch


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@options.package_option
@options.model_option
@options.timing_pattern_option
@options.theme_option
@options.plain_option
def command(file: str, **flags: Any) -> None:
    """Show a saved log, recording or bug report in the dashboard.

    FILE is followed as it grows. With `-`, the log is read from a pipe.
    """
    from ..session.inputs import source_for

    settings = options.settings_for_a_file(flags)
    source = source_for(file, options.setup_note(settings), follow=True)
    launch(settings, source=source)
