"""The bottom row: as many of the keys that apply as fit, the most useful first. Each can be clicked."""

from textual import events
from textual.content import Content

from ..actions import ACTIONS
from ..text import line, spread
from .bar import Bar

BY_USEFULNESS = (
    "follow", "variant", "rerun", "pause", "rewind", "forward", "next_failure", "bug_report", "search",
    "zoom", "process", "model", "device", "all_lines", "sweep", "profile", "pin", "next_run", "faster",
    "record", "bookmark", "copy", "theme", "palette",
)  # fmt: skip
ALWAYS = ("help", "quit")
GAP = 2


class Footer(Bar):
    def __init__(self) -> None:
        super().__init__()
        self._drawn_for: object = None
        self._drawn = Content()
        self._hot_spots: dict[range, str] = {}

    def draw(self, width: int) -> Content:
        if self._drawn_for != (self.view.keys, width):
            self._drawn_for = (self.view.keys, width)
            self._hot_spots.clear()
            right = self._lay_out(
                ALWAYS, width - sum(len(self._item(name)) + GAP for name in ALWAYS) + GAP, width
            )
            left = self._lay_out(BY_USEFULNESS, 0, width - right.cell_length - GAP)
            self._drawn = spread(left, right, width)
        return self._drawn

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        for columns, name in self._hot_spots.items():
            if offset and offset.x in columns:
                await self.app.run_action(ACTIONS[name].target)
                return

    def _item(self, name: str) -> Content:
        key = self.view.keys.get(name)
        return line((key, "bold $accent"), f" {ACTIONS[name].label}") if key else Content()

    def _lay_out(self, names: tuple[str, ...], start: int, end: int) -> Content:
        items = []
        for name in names:
            if item := self._item(name):
                if start + item.cell_length > end:
                    break
                self._hot_spots[range(start, start + item.cell_length)] = name
                start += item.cell_length + GAP
                items.append(item)
        return Content(" " * GAP).join(items)
