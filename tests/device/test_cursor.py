from hypothesis import given
from hypothesis import strategies as st

from litetop.device.cursor import Cursor
from litetop.parsers.formats.binary import Packet


def entry(seconds, text="", buffer=0):
    return Packet(seconds, 0, 1, 1, text.encode(), buffer)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.sampled_from("ab")), min_size=1), st.data())
def test_any_cuts_give_each_entry_once(steps, data):
    """Entries may be equal, and a second out of order."""
    log, clock = [], 100
    for step, late, text in steps:
        clock += step
        log.append(entry(clock - late, text))
    cursor, read = Cursor(), []
    for last in (False, False, False, True):
        since = cursor.resume(clock, by_time=True)
        sent = [each for each in log if since is None or each.seconds > since]
        fresh, gap = cursor.advance(sent if last else sent[: data.draw(st.integers(0, len(sent)))])
        read += fresh
        assert not gap
    assert read == log


def test_a_pruned_main_buffer_is_a_gap_even_if_the_system_buffer_is_whole():
    cursor, system = Cursor(), entry(11, "system", buffer=3)
    cursor.advance([entry(10, "main"), system])
    cursor.resume(50, by_time=True)
    assert cursor.advance([system, entry(40)]) == ([entry(40)], True)


def test_entries_too_old_to_remember_do_not_come_back():
    cursor, log = Cursor(remembered=10), [entry(second) for second in range(100)]
    for each in log:
        cursor.advance([each])
    assert cursor.resume(100, by_time=False) is None
    assert cursor.advance([*log, entry(100)]) == ([entry(100)], False)
