"""After a batch of episodes, split the boxes from which moves keep failing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.partition import Partition
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.mazes.abstraction.reachability import Reachability, halve
from hrl_abstraction.mazes.star.commander import GOAL, boxes_of
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.memory import Columns
from hrl_abstraction.mazes.star.tuning import MAX_BOXES, Tuning

MIN_FAILURES = 8
MIN_FAILURE_RATE = 0.2
UPDATES = 50  # between two measurements of the model's error
MEASUREMENTS = 4  # at most; a pair whose error still moves waits for the next batch
STABLE_CHANGE = 0.05  # of the mean error, in move lengths
HALF_BATCH = 64


@dataclass(frozen=True)
class Refinement:
    """A finer partition, and how many of its new cuts the model's bounds placed."""

    partition: Partition
    reachability_cuts: int


@dataclass(frozen=True)
class _Pair:
    source: int
    target: int
    corners: Floats
    rows: Ints  # its moves


def refine(
    partition: Partition,
    model: ForwardModel,
    moves: Columns,
    first_new_move: int,
    tuning: Tuning,
    rng: np.random.Generator,
) -> Refinement:
    """Split each source of an unreliable move into what reaches the target and what does not.

    Where the model finds no such difference, a wall hides the target from all the starts so far.
    Then the larger of the two boxes is halved, which gives the Commander new edges to try.
    """
    pairs = list(_unreliable_pairs(partition, moves, first_new_move, tuning))
    if not pairs or len(partition) >= MAX_BOXES:
        return Refinement(partition, 0)
    changed: set[int] = set()
    reachability_cuts = 0
    for pair in _train_until_stable(model, moves, pairs, tuning, rng):
        if {pair.source, pair.target} & changed:
            continue
        network = model.sent_to(pair.corners.mean(axis=0))
        question = Reachability(network, pair.corners, tuning.smallest_side)
        finer = question.refine(partition, pair.source, moves["start"][pair.rows])
        reachability_cuts += len(finer) - len(partition)
        if len(finer) == len(partition):
            boxes = [box for box in (pair.source, pair.target) if box != GOAL]
            larger = boxes[partition.extents[boxes].max(axis=1).argmax()]
            finer = halve(partition, larger, tuning.smallest_side)
        changed |= {cut.box for cut in finer.cuts[len(partition.cuts) :]}
        partition = finer
    return Refinement(partition, reachability_cuts)


def _unreliable_pairs(
    partition: Partition, moves: Columns, first_new_move: int, tuning: Tuning
) -> Iterator[_Pair]:
    sources, targets = boxes_of(moves, partition)
    new_failures = first_new_move + np.flatnonzero(moves["failed"][first_new_move:])
    latest = {(int(sources[row]), int(targets[row])): row for row in new_failures}
    for (source, target), row in latest.items():
        corners = moves["target"][row]
        rows = np.flatnonzero((sources == source) & (moves["target"] == corners).all(axis=(1, 2)))
        failures, arrivals = moves["failed"][rows].sum(), moves["arrived"][rows].sum()
        # Small boxes need more evidence, or one wall would be probed ever more finely while
        # large boxes elsewhere hide the way.
        side = max(partition.extents[source].max(), np.ptp(corners, axis=0).max())
        enough = MIN_FAILURES * max(1.0, tuning.move_length / side)
        if failures >= max(enough, MIN_FAILURE_RATE * (failures + arrivals)):
            yield _Pair(source, target, corners, rows)


def _train_until_stable(
    model: ForwardModel,
    moves: Columns,
    pairs: list[_Pair],
    tuning: Tuning,
    rng: np.random.Generator,
) -> list[_Pair]:
    """Train on these pairs and on all moves in equal parts; return the pairs that have settled."""
    starts, aims, ends = moves["start"], moves["target"].mean(axis=1), moves["end"]
    in_question = np.concatenate([pair.rows for pair in pairs])
    errors = np.full(len(pairs), np.inf)
    for _ in range(MEASUREMENTS):
        shape = (UPDATES, HALF_BATCH)
        rows = np.hstack([rng.choice(in_question, shape), rng.integers(len(starts), size=shape)])
        model.fit(starts[rows], aims[rows], ends[rows])
        misses = np.linalg.norm(model.predict(starts, aims) - ends, axis=1)
        before, errors = errors, np.array([misses[pair.rows].mean() for pair in pairs])
        stable = np.abs(errors - before) < STABLE_CHANGE * tuning.move_length
        if stable.all():
            break
    return [pair for pair, is_stable in zip(pairs, stable, strict=True) if is_stable]
