"""What XNNPACK took, worked out from the kernels that the interpreter lists after delegation."""

from collections.abc import Collection, Iterable

from ...model.graph import Graph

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
    return len(members), _count_partitions(graph, members) if members else None


def _count_partitions(graph: Graph, members: set[int]) -> int:
    """A node joins the earliest partition of its own kind that its inputs allow. Kinds alternate."""
    first_is_delegated = graph.nodes[0].index in members
    partition: dict[int, int] = {}
    for node in graph.nodes:
        makers = (graph.producers.get(tensor.index) for tensor in node.inputs)
        earliest = max((partition.get(maker.index, 0) for maker in makers if maker), default=0)
        parity = (node.index in members) != first_is_delegated
        partition[node.index] = earliest + (earliest % 2 != parity)
    return max(partition.values()) + 1
