"""`litetop demo`: the dashboard on this computer's runtime and a sample model."""

from pathlib import Path
from typing import Any

import click

from . import options
from .settings import load_settings


@click.command()
@options.record_option
@options.force_option
@options.theme_option
@options.plain_option
def command(record: Path | None, force: bool, **flags: Any) -> None:
    """Try litetop with no phone, on a sample model that really runs on this computer.

    A key saves the model again: clean, with an op that the GPU refuses, or with dynamic tensors.
    """
    from dataclasses import replace

    from ..runners.demo import Demo
    from ..runners.host.runner import HostRunner
    from ..runners.loop import RunLoop
    from ..runners.options import RunOptions
    from .launch import launch, require_terminal

    require_terminal("litetop run MODEL --on host --json")
    settings = load_settings(**flags)
    with Demo() as demo:
        loop = RunLoop(demo.path, HostRunner(), RunOptions())
        settings = replace(settings, model=demo.path, package=None)
        launch(settings, loop=loop, demo=demo, record=record, force=force)
