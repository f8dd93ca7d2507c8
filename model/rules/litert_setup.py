"""What LiteRT's GPU accelerator accepts and then fails on.

Its kernels are closed, so these were observed on WebGPU. Its other backends read a model alike.
"""

from .common import distinct_inputs, packs_distinct_inputs, removal_problem
from .faults import Stages
from .site import Site, bhwc, computed, is_vector, need, ranked, table


def _keeps_its_batch(site: Site) -> bool:
    alone = site.x.index not in site.graph.producers and not site.readers
    return alone or not site.input(1).quantization or bhwc(site.x)[0] > 1 or bhwc(site.out)[0] == 1


def _makes_no_dense_weights(site: Site) -> bool:
    matrix = site.x.constant and not is_vector(site.x)
    return not matrix or all(reader.op != "FULLY_CONNECTED" for reader in site.readers)


LITERT: Stages = {
    "native-crash": table(
        ("BATCH_MATMUL DYNAMIC_UPDATE_SLICE SELECT SELECT_V2", distinct_inputs),
        ("PACK", packs_distinct_inputs),
        (
            "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED",
            need(lambda s: len(s.runtime) == 1 or not s.input(1).constant, "its bias must be a constant"),
        ),
        (
            "CUMSUM",
            need(
                lambda s: min(s.input(1).values or (0,)) >= s.x.rank - 4, "its axis must count from the front"
            ),
        ),
        (
            "DEPTHWISE_CONV_2D",
            need(
                lambda s: s.input(1).constant or s.option("depthMultiplier") == 1,
                "computed weights need a depth multiplier of 1",
            ),
        ),
        ("DYNAMIC_UPDATE_SLICE", computed(), computed(1, "update")),
        ("EMBEDDING_LOOKUP", ranked(1, "table", 2)),
        ("PADV2", need(lambda s: s.x.dtype != "int32", "it cannot fill an int32 tensor")),
        ("SPLIT", need(lambda s: len(s.node.outputs) > 1, "it splits into one part, so it does nothing")),
        ("TOPK_V2", need(lambda s: min(s.x.shape[-1:], default=0) >= 4, "it needs four or more values")),
    ),
    "delegate-failed": table(
        ("RESHAPE SLICE STRIDED_SLICE", removal_problem),
        (
            "DEQUANTIZE",
            need(_makes_no_dense_weights, "FULLY_CONNECTED must read its quantized weights directly"),
        ),
        (
            "FULLY_CONNECTED",
            need(_keeps_its_batch, "quantized, it usually cannot fold rows into the batch; RESHAPE first"),
        ),
        (
            "PRELU",
            need(
                lambda s: bhwc(s.x)[0] == 1 or is_vector(s.input(1)),
                "in a batch, its slope must be per channel",
            ),
        ),
    ),
}
