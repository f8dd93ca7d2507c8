"""The shape of a row in the message tables."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..events import Event, Failure, Stage, Symptom

COUNT = r"\d{1,9}"
NUMBER = r"\d{1,15}(?:\.\d{1,15})?(?:e[+-]?\d\d?)?"


class Hit(NamedTuple):
    """A message found in a line."""

    match: re.Match[str]
    text: str
    """From its start to the start of the next message."""

    @property
    def rest(self) -> str:
        return self.text[len(self.match[0]) :].strip()

    def word(self, group: str) -> str:
        return self.match[group]

    def number(self, group: str) -> int:
        return int(self.match[group])

    def optional(self, group: str) -> int | None:
        return None if self.match[group] is None else int(self.match[group])


Make = Callable[[Hit], Event | tuple[Event, ...]]


class Message(NamedTuple):
    pattern: str
    """Searched anywhere in a line, since wrappers add prefixes and run messages together."""
    make: Make
    sample: str
    keys: tuple[str, ...] = ()
    """Text that a line must hold to be worth the pattern. By default, the pattern's literal start."""
    generic: bool = False
    """Other software prints the same words, so they count only among the runtime's own."""
    inner: bool = False
    """A reason quoted inside another message, whose text it does not end."""


def always(*events: Event) -> Make:
    return lambda _: events


def failure(name: str | None, stage: Stage, *, echo: bool = False) -> Make:
    return lambda hit: Failure(name, stage, hit.text, echo)


def symptom(cause: str, name: str | None = None, *, fails_at: Stage | None = None) -> Make:
    """Evidence of `cause`, whose values are the pattern's groups. With `fails_at` it is a failure too."""

    def make(hit: Hit) -> Event | tuple[Event, ...]:
        values = {key: value.strip() for key, value in hit.match.groupdict().items() if value}
        found = Symptom(cause, {"text": hit.text, **values}, name)
        return found if fails_at is None else (Failure(name or None, fails_at, hit.text), found)

    return make


ANY_DELEGATE = ""
"""As a symptom's name: whichever delegate is being applied."""
