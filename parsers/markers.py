"""The first, cheap look at a line: could it show that its process uses TFLite?"""

from ahocorasick_rs import AhoCorasick, MatchKind

from .reading import read
from .records import Record
from .timings import is_common_timing

RUNTIME_TAGS = frozenset({"tflite", "litert", "LiteRT", "lrt-qc", "tflite_BenchmarkModelActivity"})

# Each distinctive message holds one of these. The search for them is fastest when they are few, and each
# is four characters or more and starts unlike ordinary words.
MARKERS = (
    "tflite", "TfLite", "TFLite", "Flow", "flow.", "flow/", "flowlite", "litert", "LiteR", "lrt-qc",
    "legate", "Node number", "GPU,", "GPU acc", "NPU acc", "-based API", "OpenCL", "OpenGL inference",
    "No shader", "SharedMemoryM", "NN API", "NNAPI", "XNNPACK", "xagon", "[Qnn", "Dispatch ", "Partitioned",
    "RegisterAcc", "Some ops", "Flatbuffer", "ByteBuffer", "pcode '", "_code out", "stom op", "Model provided",
    "Internal error", "Unable to create", "mpiled model", "Calculator::", "Package req", "Log param", "(MB)",
    "Initialized s", "Running bench", "Profiling Info", "Warmup (", "nference", "run() time",
    # What Android says about a process.
    "Start proc", "PROCESS", "(pid ", "Killing", "PID: ", "Fatal signal", ">>> ", "Unsatisfied",
)  # fmt: skip

_FIND = AhoCorasick(MARKERS, matchkind=MatchKind.LeftmostFirst).find_matches_as_indexes


def has_marker(record: Record) -> bool:
    return record.tag in RUNTIME_TAGS or bool(_FIND(record.message))


def may_use_tflite(record: Record) -> bool:
    """Whether the rest of this process's lines are worth parsing."""
    if record.tag in RUNTIME_TAGS:
        return True
    return has_marker(record) and (read(record.message).distinctive or is_common_timing(record.message))
