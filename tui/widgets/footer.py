"""The bottom row: as many of the keys that apply as fit, the most useful first. Each can be clicked."""

from collections.abc import Iterable, Sequence

from textual import events
from textual.content import Content
from textual.widgets import Input

from ..actions import Action
from ..text import line, spread
from .bar import Bar

ALWAYS = ("help", "quit")
GAP = 2


class Footer(Bar):
    def __init__(self, actions: Iterable[Action], by_usefulness: Sequence[str]) -> None:
        super().__init__()
        self._actions = {action.name: action for action in actions}
        self._by_usefulness = by_usefulness
        self._drawn_for: object = None
        self._drawn = Content()
        self._hot_spots: dict[range, str] = {}

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", lambda: self.show(self.view))

    def draw(self, width: int) -> Content:
        typing = isinstance(self.screen.focused, Input)
        if self._drawn_for != (subject := (self.view.keys, self._label("pause"), typing, width)):
            self._drawn_for = subject
            self._hot_spots.clear()
            self._drawn = self._draw_search_keys() if typing else self._draw_actions(width)
        return self._drawn

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        for columns, name in self._hot_spots.items():
            if offset and offset.x in columns:
                await self.app.run_action(self._actions[name].target)
                return

    def _draw_search_keys(self) -> Content:
        """Every other key would only be typed."""
        back = self.view.keys.get("back", "")
        return line(_item("enter", "keep the search"), " " * GAP, _item(back, "clear it") if back[1:] else "")

    def _draw_actions(self, width: int) -> Content:
        always = sum(len(self._item(name)) + GAP for name in ALWAYS) - GAP
        right = self._lay_out(ALWAYS, width - always, width)
        left = self._lay_out(self._by_usefulness, 0, width - right.cell_length - GAP)
        return spread(left, right, width)

    def _label(self, name: str) -> str:
        if name != "pause":
            return self._actions[name].label
        if self.view.replay:
            return "pause" if self.view.replay.playing else "play"
        return "resume" if self.view.choice.paused else "pause"

    def _item(self, name: str) -> Content:
        key = self.view.keys.get(name)
        return _item(key, self._label(name)) if key else Content()

    def _lay_out(self, names: Sequence[str], start: int, end: int) -> Content:
        items = []
        for name in names:
            if item := self._item(name):
                if start + item.cell_length > end:
                    break
                self._hot_spots[range(start, start + item.cell_length)] = name
                start += item.cell_length + GAP
                items.append(item)
        return Content(" " * GAP).join(items)


def _item(key: str, label: str) -> Content:
    return line((key, "bold $accent"), f" {label}")
