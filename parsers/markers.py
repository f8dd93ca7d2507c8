"""The first, cheap look at a line: could it show that its process uses TFLite?"""

from ahocorasick_rs import AhoCorasick, MatchKind

from .reading import read
from .records import Record
from .timings import is_common_timing

RUNTIME_TAGS = frozenset({"tflite", "litert", "LiteRT", "lrt-qc", "tflite_BenchmarkModelActivity"})

# Each distinctive message holds one of these. Keep them under 64, where the search is vectorised.
MARKERS = (
    "tflite", "TfLite", "TFLite", "TensorFlow", "tensorflow", "litert", "LiteRt", "LiteRT", "lrt-qc",
    "legate", "Node number", "will run on the GPU", "-based API", "OpenCL", "OpenGL inference",
    "No shader impl", "SharedMemoryManager", "NN API", "NNAPI", "XNNPACK", "Hexagon", "hexagon", "[Qnn",
    "Dispatch API", "Dispatch runtime", "Partitioned subgraph", "ccelerat", "latbuffer", "for builtin opcode",
    "builtin_code", "custom op", "valid model", "Model provided", "Internal error: ", "create interpreter",
    "compiled model", "Calculator::", "requires runtime", "Log parameter", "model file size",
    "Initialized session", "Running benchmark", "Profiling Info", "Warmup (", "nference", "run() time",
    # What Android says about a process, from another one.
    "Start proc ", "PROCESS ", "has died", "Killing ", "PID: ", "UnsatisfiedLink", "Fatal signal", ">>> ",
)  # fmt: skip

_FIND = AhoCorasick(MARKERS, matchkind=MatchKind.LeftmostFirst).find_matches_as_indexes


def has_marker(record: Record) -> bool:
    return record.tag in RUNTIME_TAGS or bool(_FIND(record.message))


def may_use_tflite(record: Record) -> bool:
    """Whether the rest of this process's lines are worth parsing."""
    return record.tag in RUNTIME_TAGS or read(record.message).distinctive or is_common_timing(record.message)
