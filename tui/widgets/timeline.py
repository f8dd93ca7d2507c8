"""Where a replay stands, with its runs, failures and bookmarks. A click seeks."""

from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message

from ...session.replay import ReplayState
from ..text import BLANK, line
from ..view import View
from .bar import Bar

# Where two marks share a cell, the later one here is shown.
MARKS = {"run": ("│", "$foreground"), "bookmark": ("◆", "$warning"), "failure": ("✗", "bold $failed")}


class TimelineRow(Bar):
    @dataclass
    class Seek(Message):
        seconds: float

    def __init__(self) -> None:
        super().__init__()
        self._track = range(0)

    def show(self, view: View) -> None:
        self.display = view.replay is not None and not view.replay.loading
        super().show(view)

    def draw(self, width: int) -> Content:
        state = self.view.replay
        if state is None:
            return BLANK
        symbol = "▶" if state.playing else "‖"
        before = line((f"{symbol} {state.speed:g}× ", "bold $accent"), f"{_clock(state.position)} ")
        after = line((f" {_clock(state.duration)}", "$muted"))
        self._track = range(before.cell_length, max(width - after.cell_length, before.cell_length + 2))
        return line(before, *_track(state, len(self._track)), after)

    def on_click(self, event: events.Click) -> None:
        offset, state = event.get_content_offset(self), self.view.replay
        if state and offset and offset.x in self._track:
            share = self._track.index(offset.x) / (len(self._track) - 1)
            self.post_message(self.Seek(share * state.duration))


def _track(state: ReplayState, width: int) -> list[tuple[str, str]]:
    def cell(seconds: float) -> int:
        return round(min(seconds / state.duration, 1) * (width - 1)) if state.duration else width - 1

    here = cell(state.position)
    cells = [("━", "$accent")] * here + [("─", "$border")] * (width - here)
    for kind, look in MARKS.items():
        for mark in state.marks:
            if mark.kind == kind:
                cells[cell(mark.place.seconds)] = look
    cells[here] = ("●", "bold $accent")
    return cells


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
