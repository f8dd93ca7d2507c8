"""What the command palette offers: the actions that apply now, each with its key."""

from collections.abc import Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from .actions import Action
from .screens.keyed import KeyedScreen
from .text import line


class ActionProvider(Provider):
    async def discover(self) -> Hits:
        for action, key in self._offered():
            yield DiscoveryHit(line(key, action.help), partial(self.app.run_action, action.target))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for action, key in self._offered():
            # The footer's word finds an action too: "sweep" is not in its description.
            if score := max(matcher.match(action.help), matcher.match(action.label)):
                shown = line(key, matcher.highlight(action.help))
                yield Hit(score, shown, partial(self.app.run_action, action.target))

    def _offered(self) -> Iterator[tuple[Action, Content]]:
        if isinstance(self.screen, KeyedScreen):
            keys = self.screen.applying()
            width = max(map(len, keys.values()))
            for action in self.screen.actions():
                if action.name in keys and action.name != "palette":
                    yield action, line((f"{keys[action.name]:>{width}}  ", "bold $accent"))
