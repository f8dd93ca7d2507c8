"""Which part of a model to run, and what to feed it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...common.errors import LitetopError
from ...common.text import listing
from ...model.graph import Graph, Model, Tensor
from ..shapes import Shape, parse_shape, split_name

Arrays = dict[int, np.ndarray]
"""By tensor index."""
MAX_INPUT_BYTES = 2_000_000_000
_T = TypeVar("_T")


@dataclass(frozen=True)
class Entrance:
    """A way into the model."""

    graph: Graph
    signature: str | None
    position: int
    """Among the model's signatures."""


def choose_entrance(model: Model, signature: str | None) -> Entrance:
    entrances = [Entrance(model.graphs[graph], key, n) for n, (key, graph) in enumerate(model.signatures)]
    if signature is None:
        return min(
            entrances, key=lambda entrance: entrance.graph.index, default=Entrance(model.main, None, 0)
        )
    keys = [key for key, _ in model.signatures]
    if signature not in keys:
        raise LitetopError(f"the model has no signature {signature}; it has {listing(keys, 8) or 'none'}")
    return entrances[keys.index(signature)]


def make_inputs(entrance: Entrance, shape_texts: Sequence[str], file_texts: Sequence[str]) -> Arrays:
    """From files where given. The rest is random, and the same on every run."""
    shapes = _assign(entrance, shape_texts, parse_shape, "--input-shape")
    given = _assign(entrance, file_texts, _load, "--input")
    random = np.random.default_rng(0)
    arrays = {}
    for tensor in entrance.graph.inputs:
        if tensor.index in given:
            arrays[tensor.index] = _fit(tensor, given[tensor.index], shapes.get(tensor.index))
        else:
            shape = _allowed(tensor, shapes.get(tensor.index, tensor.shape))
            arrays[tensor.index] = _random_values(tensor, shape, random)
    return arrays


def _assign(entrance: Entrance, texts: Sequence[str], parse: Callable[[str], _T], flag: str) -> dict[int, _T]:
    """Values with a name go to that input, and the others to the remaining inputs in order."""
    inputs = entrance.graph.inputs
    named = [split_name(text) for text in texts]
    values = {}
    for name, text in named:
        if name is not None:
            tensor = next((t for t in inputs if name in (t.name, _short_name(entrance, t))), None)
            if tensor is None:
                known = listing([_short_name(entrance, t) for t in inputs], 8)
                raise LitetopError(f"{flag}: the model has no input {name}; it has {known or 'none'}")
            values[tensor.index] = parse(text)
    free = [tensor.index for tensor in inputs if tensor.index not in values]
    unnamed = [text for name, text in named if name is None]
    if len(unnamed) > len(free):
        raise LitetopError(f"{flag} is given {len(texts)} times, but the model's inputs number {len(inputs)}")
    return values | {index: parse(text) for index, text in zip(free, unnamed, strict=False)}


def _short_name(entrance: Entrance, tensor: Tensor) -> str:
    """The converter calls a signature's input `image` `serving_default_image:0`."""
    return re.sub(r":\d+$", "", tensor.name.removeprefix(f"{entrance.signature}_"))


def _load(path: str) -> np.ndarray:
    try:
        array = np.load(path, allow_pickle=False)
    except OSError as error:
        raise LitetopError(f"cannot read the input {path}: {error.strerror or error}") from error
    except (ValueError, EOFError) as error:
        raise LitetopError(f"{path} is not a whole .npy file of numbers: write it with numpy.save") from error
    if not isinstance(array, np.ndarray):
        raise LitetopError(f"{path} is an .npz archive: write each input with numpy.save")
    return array


def _allowed(tensor: Tensor, shape: Shape) -> Shape:
    pattern = tensor.signature or tensor.shape
    if len(shape) != len(pattern) or any(want not in (-1, n) for want, n in zip(pattern, shape, strict=True)):
        raise LitetopError(f"input {tensor.name} takes the shape {_shown(pattern)}, not {_shown(shape)}")
    return shape


def _shown(shape: Shape) -> str:
    return "x".join("?" if n == -1 else str(n) for n in shape) or "of a scalar"


def _fit(tensor: Tensor, array: np.ndarray, shape: Shape | None) -> np.ndarray:
    if array.ndim == tensor.rank - 1:
        array = array[np.newaxis]  # one sample, saved without its batch
    if shape not in (None, array.shape):
        raise LitetopError(f"input {tensor.name}: its file is {_shown(array.shape)}, unlike --input-shape")
    _allowed(tensor, array.shape)
    dtype = _dtype(tensor)
    if tensor.quantization and array.dtype.kind == "f" and dtype.kind in "iu":
        steps = np.round(array / tensor.quantization.scale) + tensor.quantization.zero_point
        return np.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    if not np.can_cast(array.dtype, dtype, "same_kind") or (
        dtype.kind in "iu" and not np.array_equal(array, array.astype(dtype))
    ):
        raise LitetopError(
            f"input {tensor.name} is {tensor.dtype}, which cannot hold its file's {array.dtype}"
        )
    return array.astype(dtype, order="C")


def _random_values(tensor: Tensor, shape: Shape, random: np.random.Generator) -> np.ndarray:
    dtype = _dtype(tensor)
    if np.prod(shape, dtype=float) * max(dtype.itemsize, 4) > MAX_INPUT_BYTES:
        raise LitetopError(f"input {tensor.name} of {_shown(shape)} is over the limit of 2 GB")
    if dtype.kind == "S":
        return np.full(shape, b"litetop")
    if dtype.kind == "b":
        return np.asarray(random.random(shape, np.float32) < 0.5)
    if dtype.kind not in "iu":
        return np.asarray(random.random(shape, np.float32), dtype)
    if tensor.quantization or dtype.itemsize == 1:
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    # A wide integer is an index, a length or a mask, for which small values are the safe ones.
    return np.ones(shape, dtype) if tensor.elements == 1 else random.integers(0, 2, shape, dtype)


def _dtype(tensor: Tensor) -> np.dtype:
    try:
        return np.dtype("S" if tensor.dtype == "string" else tensor.dtype)
    except TypeError:
        raise LitetopError(f"input {tensor.name} is {tensor.dtype}, which litetop cannot fill") from None
