"""The `[NAME=]VALUE` texts of `--input-shape` and `--input`."""

import re
from pathlib import Path

from ..common.errors import LitetopError

Shape = tuple[int, ...]
_SHAPE = re.compile(r"[1-9]\d{0,8}(?:\s*[x×,]\s*[1-9]\d{0,8})*")


def split_name(text: str) -> tuple[str | None, str]:
    """A file whose own name holds `=` has no NAME."""
    name, separator, value = text.partition("=")
    return (name, value) if separator and not Path(text).is_file() else (None, text)


def parse_shape(text: str) -> Shape:
    if not _SHAPE.fullmatch(text.strip("[]() ")):
        raise LitetopError(f"--input-shape: `{text}` is not a shape; write it as 1x224x224x3")
    return tuple(map(int, re.findall(r"\d+", text)))
