"""Skips, unparsed, the lines of a large log that cannot matter.

One vectorised search finds the lines with a marker. Those show which processes use TFLite, and from
then on all of those processes' lines are parsed as well, with whatever continues them.
"""

from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from .formats.text import TextParser
from .markers import MARKERS, may_use_tflite
from .records import Record

# The search is vectorised for up to 64 patterns and is fastest for few, so two searches share them.
_FIRST_MARKERS = [marker.encode() for marker in MARKERS[:32]]
_OTHER_MARKERS = [marker.encode() for marker in MARKERS[32:]]
_MOST_PID_PATTERNS = 64 - len(_OTHER_MARKERS)
_FURTHEST_HEADER = 200
"""How many lines above a continuation its header is looked for."""


def _newlines(data: bytes) -> int:
    """`replace` finds them with memchr, which makes this faster than `count`."""
    return len(data) - len(data.replace(b"\n", b""))


def _searcher(patterns: list[bytes]) -> BytesAhoCorasick:
    return BytesAhoCorasick(patterns, matchkind=MatchKind.LeftmostFirst)


class Sieve:
    def __init__(self) -> None:
        self.pids: set[int] = set()
        self.is_open = False
        """Lines with no pid matter, and any line may be one of them: nothing can be skipped."""
        self._patterns: list[bytes] = []
        self._searches = [_searcher(_FIRST_MARKERS), _searcher(_OTHER_MARKERS)]

    def notice(self, record: Record) -> bool:
        """Whether the record adds to what is searched for."""
        if record.pid in self.pids or self.is_open or not may_use_tflite(record):
            return False
        if record.pid is None:
            self.is_open = True
            return True
        self.pids.add(record.pid)
        patterns = self._pid_patterns()
        if patterns == self._patterns:
            return False
        self._patterns = patterns
        self._searches[1] = _searcher(_OTHER_MARKERS + patterns)
        return True

    def _pid_patterns(self) -> list[bytes]:
        """Restarts get neighbouring pids, whose shared digits keep the search small and so fast."""
        written = [str(pid).encode() for pid in self.pids]
        for dropped in range(3):
            prefixes = {digits[: max(len(digits) - dropped, 3)] for digits in written}
            if len(prefixes) <= _MOST_PID_PATTERNS:
                return sorted(prefixes)
        return sorted(written)

    def hits(self, block: bytes, start: int) -> Iterator[int]:
        """The offset of each line from `start` on that holds a marker or what may be a watched pid."""
        done = -1
        for at in sorted(
            at for search in self._searches for _, at, _ in search.find_matches_as_indexes(block)
        ):
            if at > done and at >= start:
                yield block.rfind(b"\n", 0, at) + 1
                done = block.find(b"\n", at)


class SievedBlock:
    """One block of whole lines, read by a parser that goes on from the block before."""

    def __init__(self, text: str, first_line: int, sieve: Sieve, parser: TextParser) -> None:
        self._block = text.encode()
        self._sieve, self._parser = sieve, parser
        self._offset, self._line = 0, first_line

    @property
    def next_line(self) -> int:
        return self._line + _newlines(self._block[self._offset :])

    def records(self) -> list[Record]:
        records: list[Record] = []
        self._read_entry(records)  # it may continue the last block's last entry
        searching = True
        while searching:
            searching = False
            for start in self._sieve.hits(self._block, self._offset):
                if start >= self._offset:
                    self._skip_to(start)
                    if searching := self._read_entry(records):
                        break
            while self._sieve.is_open and self._offset < len(self._block):
                self._read_entry(records)
        self._skip_to(self._block.rfind(b"\n", 0, -1) + 1)
        self._read_entry(records)  # the next block may continue this one's last entry
        return records

    def _skip_to(self, start: int) -> None:
        """Go forward to the header of the entry that the line at `start` is in."""
        block = self._block
        if start <= self._offset:
            return
        if not block[start : start + 2].isdigit() or block[start + 2 : start + 3] != b"-":
            start = self._header_above(start)
        self._line += _newlines(block[self._offset : start])
        self._offset = start

    def _header_above(self, start: int) -> int:
        probe = TextParser()
        for _ in range(_FURTHEST_HEADER):
            probe.parse(self._block[start : self._block.find(b"\n", start)].decode())
            if probe.had_header or start <= self._offset:
                break
            start = self._block.rfind(b"\n", 0, start - 1) + 1
        return start

    def _read_entry(self, records: list[Record]) -> bool:
        """Parse a line and its continuations. True if the search has to start again."""
        block, changed = self._block, False
        kind = block[self._offset : self._offset + 3]
        while self._offset < len(block):
            end = block.find(b"\n", self._offset)
            if record := self._parser.parse(block[self._offset : end].decode(), self._line):
                records.append(record)
                changed |= self._sieve.notice(record)
            self._offset, self._line = end + 1, self._line + 1
            if self._parser.had_header and record and block.startswith(kind, self._offset):
                break  # the next line starts as this header did
        return changed
