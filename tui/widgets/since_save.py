"""While a model is watched, one row under the verdict says what the last save changed."""

from textual.content import Content

from ..text import line, muted
from ..view import View
from .bar import Bar
from .comparison import comparison_brief


class SinceSave(Bar):
    def show(self, view: View) -> None:
        self.display = "rerun" in view.keys
        super().show(view)

    def draw(self, width: int) -> Content:
        view = self.view
        comparison = view.run and "rerun" in view.keys and view.comparison(view.run)
        if comparison:
            against = muted(f"  Against #{comparison.baseline}: ")
            if brief := comparison_brief(comparison, width - against.cell_length):
                return line(against, brief)
        if key := view.keys.get("variant"):
            then = " to save another model over this one, and see it run."
            return line(("  Press ", "$muted"), (key, "bold $accent"), (then, "$muted"))
        return muted("  Save the model to run it again.")
