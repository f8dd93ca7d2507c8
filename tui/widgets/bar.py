"""A single row across the screen."""

from textual.content import Content
from textual.widget import Widget

from ..text import BLANK
from ..view import View


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.view = View()
        self._content = BLANK

    def draw(self, width: int) -> Content:
        raise NotImplementedError

    def show(self, view: View) -> None:
        self.view = view
        content = self.draw(self.size.width)
        if not content.is_same(self._content):
            self._content = content
            self.refresh()

    def on_resize(self) -> None:
        self.show(self.view)

    def render(self) -> Content:
        return self._content
