from hypothesis import given
from hypothesis import strategies as st

from litetop.tui.widgets.chart import Trace, chart


def drawn(traces, width, height, caption=""):
    return [row.plain for row in chart(traces, width, height, caption)]


def test_runs_stand_side_by_side_on_one_scale_with_a_mark_between():
    traces = [Trace("#1", "cpu", [19_000] * 9), Trace("#2", "gpu", [5_500], level=True)]
    assert drawn(traces, 31, 3) == [
        " 20 ms┤⣿⣿⣿⣿⣿⣿⣿⣿┊               ",
        "      │⣿⣿⣿⣿⣿⣿⣿⣿┊⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒ ⠒",
        "     0└#1──────┴#2─────────────",
    ]


def test_a_mean_is_not_drawn_in_one_row_where_it_would_read_as_the_top_of_the_axis():
    assert drawn([Trace("#1", "gpu", [119_000], level=True)], 40, 2) == []


def test_one_slow_inference_among_thousands_is_seen_and_flattens_nothing():
    values = [10_000] * 2000
    values[1234] = 9_000_000
    rows = drawn([Trace("#1", "gpu", values)], 40, 6)
    assert rows[0].startswith(" 24 ms┤")
    assert len(rows[0][7:].strip()) == 1


@given(
    st.lists(st.lists(st.floats(0, 1e12), min_size=1, max_size=30), min_size=1, max_size=9),
    st.integers(0, 170),
    st.integers(-2, 20),
)
def test_a_chart_fills_its_room_exactly_or_is_left_out(runs, width, height):
    traces = [Trace(f"#{1000 + number}", "gpu", values) for number, values in enumerate(runs)]
    rows = drawn(traces, width, height, "n 1,204")
    assert [len(row) for row in rows] in ([], [width] * height)
