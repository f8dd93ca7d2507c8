"""What XNNPACK took, worked out from the kernels that the interpreter lists after delegation."""

from collections.abc import Collection, Iterable

from ...model.graph import Graph
from ...model.partition import Partitioner

Kernel = tuple[Collection[int], Collection[int]]
"""The tensors that go into a delegated partition, and those that come out."""


def xnnpack_share(graph: Graph, kernels: Iterable[Kernel]) -> tuple[int, int | None]:
    """The nodes delegated, and the partitions as the runtime counts them: the CPU's included."""
    members: set[int] = set()
    for inputs, outputs in kernels:
        pending, boundary = list(outputs), set(inputs)
        while pending:
            node = graph.producers.get(pending.pop())
            if node and node.index not in members:
                members.add(node.index)
                pending += [tensor.index for tensor in node.inputs if tensor.index not in boundary]
    return len(members), Partitioner(graph).count(members) if members else None
