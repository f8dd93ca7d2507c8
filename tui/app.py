"""The app: the dashboard, and the keys that work on every screen."""

from collections.abc import Iterable, Mapping
from functools import partial

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from .actions import ACTIONS, key_label, keys_in_force
from .controls import Controls
from .screens.dialogs import Picker
from .screens.help import HelpScreen
from .screens.live import LiveDashboard
from .text import line
from .theming import ThemedApp


class LitetopApp(ThemedApp):
    TITLE = "litetop"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        *(action.binding for action in ACTIONS.values() if not action.needs),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(
        self,
        controls: Controls,
        *,
        theme: str | None = None,
        plain_glyphs: bool = False,
        keys: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(theme, plain_glyphs=plain_glyphs)
        self.animation_level = "none"
        self.controls = controls
        self._keys = keys_in_force(keys or {})
        self._remapped = dict(keys or {})

    def on_mount(self) -> None:
        self.dashboard = LiveDashboard(self._keys, self.controls)
        self.set_keymap(self._remapped)
        self.push_screen(self.dashboard)

    def get_system_commands(self, screen: Screen) -> Iterable[SystemCommand]:
        for name in self._applying(screen):
            if name != "palette":
                action = ACTIONS[name]
                run = partial(self.run_action, action.target)
                yield SystemCommand(action.help, f"Key: {key_label(self._keys[name])}", run)

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self._keys, self._applying(self.screen)))

    def action_theme(self) -> None:
        names = list(self.available_themes)

        def chosen(index: int | None) -> None:
            if index is not None:
                self.choose_theme(names[index])

        self.push_screen(Picker("Theme", [line(name) for name in names], names.index(self.theme)), chosen)

    def _applying(self, screen: Screen) -> list[str]:
        on_dashboard = screen is self.dashboard
        return [name for name in self.dashboard.view.keys if on_dashboard or not ACTIONS[name].needs]
