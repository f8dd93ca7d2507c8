"""What the dashboard can act on besides the picture. Whatever is None has no keys."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..session.live import Session
from ..session.recorder import Recorder
from ..session.replay import Replay

if TYPE_CHECKING:
    from ..device.watch import PhoneSource
    from ..runners.demo import Demo
    from ..runners.loop import RunLoop


@dataclass(frozen=True)
class Controls:
    session: Session
    phone: "PhoneSource | None" = None
    loop: "RunLoop | None" = None
    demo: "Demo | None" = None
    replay: Replay | None = None
    recorder: Recorder | None = None
    model: Path | None = None
