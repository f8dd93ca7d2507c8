"""A sample model in a temporary folder, which a key saves again as an export would."""

import itertools
import tempfile
from pathlib import Path
from typing import Self

from ..model.samples import VARIANTS


class Demo:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="litetop-demo-")
        self._names = itertools.cycle(VARIANTS)
        self.path = Path(self._folder.name) / "sample.tflite"
        self.variant = self.next_variant()

    def next_variant(self) -> str:
        """Only writes the file: it is the watcher that notices."""
        self.variant = next(self._names)
        self.path.write_bytes(VARIANTS[self.variant]())
        return self.variant

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()
