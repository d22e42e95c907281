import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrl_abstraction.abstraction.partition import Cut, Partition

quick = settings(max_examples=30, derandomize=True, deadline=None)


@st.composite
def partitions(draw):
    axes = draw(st.integers(1, 5))
    partition = Partition.whole(np.array([np.full(axes, -2.0), np.arange(1.0, axes + 1)]))
    shares = st.sampled_from([0.5, 0.25, 1 / 3, 0.9])  # few, so that faces often line up
    cuts = st.tuples(st.integers(0, 99), st.integers(0, axes - 1), shares)
    for box, axis, share in draw(st.lists(cuts, max_size=14)):
        box %= len(partition)
        low, high = partition.boxes[box, :, axis]
        partition = partition.split([Cut(box, axis, low + share * (high - low))])
    return partition


def overlaps(partition):
    lows, highs = partition.boxes[:, 0], partition.boxes[:, 1]
    return np.minimum(highs[:, None], highs) - np.maximum(lows[:, None], lows)


@quick
@given(partitions())
def test_boxes_neither_overlap_nor_leave_a_gap(partition):
    shared_volume = overlaps(partition).clip(0).prod(axis=2)
    assert np.array_equal(shared_volume > 0, np.eye(len(partition)))
    axes = partition.boxes.shape[2]
    assert np.trace(shared_volume) == pytest.approx(np.prod(np.arange(3, axes + 3)))


@quick
@given(partitions())
def test_every_point_is_in_its_box_even_on_a_face_or_outside(partition):
    low, high = partition.earlier(1).boxes[0]
    anywhere = np.random.default_rng(0).uniform(low - 1, high + 1, (100, len(low)))
    points = np.vstack([anywhere, *partition.boxes])
    boxes = partition.boxes[partition.locate(points)]
    nearest = points.clip(low, high)
    assert ((boxes[:, 0] <= nearest) & (nearest <= boxes[:, 1])).all()


@quick
@given(partitions())
def test_neighbours_are_the_boxes_that_share_part_of_a_face(partition):
    lengths = overlaps(partition)
    touch = (lengths >= 0).all(axis=2) & ((lengths == 0).sum(axis=2) == 1)
    assert np.array_equal(partition.neighbours(), np.argwhere(touch))


@quick
@given(partitions(), st.integers(0, 99))
def test_a_box_lies_in_its_parent(partition, moment):
    count = 1 + moment % len(partition)
    held_by = partition.earlier(count).locate(partition.centres)
    assert np.array_equal(partition.parents(count), held_by)


@pytest.mark.parametrize("cut", [Cut(0, 0, 1.0), Cut(0, 1, -0.5), Cut(1, 0, 0.5)])
def test_a_cut_must_pass_through_its_box(cut):
    with pytest.raises(ValueError, match="misses"):
        Partition.whole(np.array([[0, 0], [1, 1]])).split([cut])
