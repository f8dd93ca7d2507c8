"""The keys in force. Those that do nothing just now are dimmed."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from ..actions import key_label
from ..text import BLANK, line
from .dialogs import Dialog
from .keyed import KeyedScreen

KEY_WIDTH = 10
WIDE = 114


class HelpScreen(Dialog[None]):
    BINDINGS = [
        Binding("question_mark", "dismiss(None)", show=False, id="help"),
        Binding("q", "dismiss(None)", show=False, id="quit"),
    ]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]

    def __init__(self, about: KeyedScreen) -> None:
        super().__init__()
        self._about, self._applying = about, about.applying()

    def compose(self) -> ComposeResult:
        # The breakpoints apply only after a first paint, which would flash one column.
        self.set_class(self.app.size.width >= WIDE, "-wide")
        groups = [
            [line((title, "bold")), *(self._row(action.name, action.help) for action in actions), BLANK]
            for title, actions in self._about.groups().items()
            if any(action.name in self._applying for action in actions)
        ]
        fixed = (_row(key, does) for key, does in self._about.FIXED_KEYS.items())
        groups.append([line(("In a panel", "bold")), *fixed])
        half = sum(map(len, groups)) / 2
        sides: tuple[list[Content], list[Content]] = ([], [])
        for group in groups:
            sides[bool(sides[1]) or len(sides[0]) + len(group) / 2 > half].extend(group)
        with self.box("Keys", ("↑ ↓", "scroll")), VerticalScroll(), Container(id="sides"):
            for side in sides:
                yield Static(Content("\n").join(side))

    def _row(self, name: str, does: str) -> Content:
        keys = " ".join(key_label(key) for key in self._about.keys[name].split(","))
        return _row(keys, does, applies=name in self._applying)


def _row(keys: str, does: str, *, applies: bool = True) -> Content:
    styles = ("bold $accent", "") if applies else ("$muted", "italic $muted")
    return line((f"{keys:>{KEY_WIDTH - 1}}  ", styles[0]), (does, styles[1]))
