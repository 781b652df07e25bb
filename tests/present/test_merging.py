from hypothesis import given, settings
from hypothesis import strategies as st

from trueodds.results.rows import Point, merged

PLACES = st.tuples(st.integers(0, 4), st.integers(0, 4), st.sampled_from("xyz"))


@settings(max_examples=40)
@given(st.dictionaries(PLACES, st.sampled_from("ab"), min_size=1))
def test_every_situation_is_covered_by_its_own_row_alone(choices):
    _, rows = merged([Point(place, choice, None) for place, choice in choices.items()])
    for place, choice in choices.items():
        covering = [
            row
            for row in rows
            if all(min(p.place[i] for p in row) <= place[i] <= max(p.place[i] for p in row) for i in (0, 1))
            and place[2] in {p.place[2] for p in row}
        ]
        assert [{point.verdict for point in row} for row in covering] == [{choice}]


def test_a_threshold_takes_two_rows_however_far_each_slice_reaches():
    points = [Point((score, turn), turn >= 20, None) for score in range(50) for turn in range(100 - score)]
    assert len(merged(points)[1]) == 2
