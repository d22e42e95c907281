"""After a batch of episodes, split the boxes from which moves keep failing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hrl_abstraction.abstraction.partition import Cut, Partition
from hrl_abstraction.arrays import Floats, Ints
from hrl_abstraction.mazes.abstraction.reachability import Reachability, open_ended
from hrl_abstraction.mazes.maze import Maze
from hrl_abstraction.mazes.star.commander import boxes_of
from hrl_abstraction.mazes.star.episodes import GOAL
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.memory import Columns
from hrl_abstraction.mazes.star.tuning import MAX_BOXES, Cuts, Tuning

MIN_FAILURES = 8
MIN_FAILURE_RATE = 0.2
UPDATES = 50  # between two measurements of the model's error
MEASUREMENTS = 4  # at most; a pair whose error still moves waits for the next batch
STABLE_CHANGE = 0.05  # of the mean error, in move lengths
HALF_BATCH = 64
RARE = 0.02  # a share of the places visited that may be ignored
BETWEEN_LEVELS = 0.2  # the share that may lie between two levels, such as those of a falling robot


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


@dataclass(frozen=True)
class Refiner:
    """Splits the source of an unreliable move into what reaches the target and what does not.

    Where the model finds no such difference, a wall hides the target from all the starts so far.
    Then the larger of the two boxes is halved, which gives the Commander new edges to try.
    """

    maze: Maze
    model: ForwardModel
    tuning: Tuning
    cuts: Cuts

    def refine(
        self, partition: Partition, moves: Columns, suspects: Ints, rng: np.random.Generator
    ) -> Refinement:
        """Look into the pairs of boxes between which one of the suspect moves failed."""
        pairs = list(self._unreliable_pairs(partition, moves, suspects))
        if not pairs or len(partition) >= MAX_BOXES:
            return Refinement(partition, 0)
        if self.cuts != "halving":
            pairs = self._train_until_stable(moves, pairs, rng)
        smallest = self._smallest_sides(moves["start"])
        # What the robot cannot steer is asked about only as far as it has been seen to vary.
        seen = np.quantile(moves["start"], [RARE, 1 - RARE], axis=0)
        within = np.where(np.isinf(smallest), seen, self.maze.bounds)
        changed: set[int] = set()
        reachability_cuts = 0
        for pair in pairs:
            if {pair.source, pair.target} & changed:
                continue
            finer = partition
            if self.cuts != "halving":
                target = open_ended(pair.corners, self.maze.bounds)
                question = Reachability(self.model.sent_to(pair.corners), target, smallest, within)
                finer = question.refine(partition, pair.source, moves["start"][pair.rows])
                reachability_cuts += len(finer) - len(partition)
            if self.cuts != "reachability" and len(finer) == len(partition):
                finer = partition.split(self._halving(partition, pair, smallest))
            changed |= {cut.box for cut in finer.cuts[len(partition.cuts) :]}
            partition = finer
        return Refinement(partition, reachability_cuts)

    def _smallest_sides(self, places: Floats) -> Floats:
        """(axes,) that a cut may leave.

        A cut across what the robot cannot steer would let chance decide its box. So such an axis
        is cut only once, and only if the places visited lie well to both sides of its middle.
        """
        spans = np.ptp(self.maze.bounds, axis=0)
        offsets = (places - self.maze.bounds.mean(axis=0)) / spans
        above, below = (offsets > 1 / 4).mean(axis=0), (offsets < -1 / 4).mean(axis=0)
        has_two_levels = (above > 0) & (below > 0) & (above + below > 1 - BETWEEN_LEVELS)
        unsteered = np.where(has_two_levels, spans / 2, np.inf)
        steered = np.minimum(self.tuning.smallest_side, spans / 8)
        return np.where(self.maze.steered, steered, unsteered)

    def _halving(self, partition: Partition, pair: _Pair, smallest: Floats) -> list[Cut]:
        """Across the longest side of the two boxes, once the source's levels have been parted."""
        boxes = [box for box in (pair.source, pair.target) if box != GOAL]
        sides = partition.extents[boxes]
        sides[0, ~self.maze.steered] = np.inf
        sides[partition.extents[boxes] < 2 * smallest] = 0
        if not sides.any():
            return []
        which, axis = divmod(int(sides.argmax()), sides.shape[1])
        return [Cut(boxes[which], axis, float(partition.centres[boxes[which], axis]))]

    def _unreliable_pairs(
        self, partition: Partition, moves: Columns, suspects: Ints
    ) -> Iterator[_Pair]:
        sources, targets = boxes_of(moves, partition)
        failures = suspects[moves["failed"][suspects]]
        latest = {(int(sources[row]), int(targets[row])): row for row in failures}
        for (source, target), row in latest.items():
            corners = moves["target"][row]
            rows = np.flatnonzero(sources == source)
            rows = rows[(moves["target"][rows] == corners).all(axis=(1, 2))]
            failed, arrived = moves["failed"][rows].sum(), moves["arrived"][rows].sum()
            # Small boxes need more evidence, or one wall would be probed ever more finely while
            # large boxes elsewhere hide the way.
            side = max(partition.extents[source, :2].max(), np.ptp(corners[:, :2], axis=0).max())
            enough = MIN_FAILURES * max(1.0, self.tuning.move_length / side)
            if failed >= max(enough, MIN_FAILURE_RATE * (failed + arrived)):
                yield _Pair(source, target, corners, rows)

    def _train_until_stable(
        self, moves: Columns, pairs: list[_Pair], rng: np.random.Generator
    ) -> list[_Pair]:
        """Train on these pairs and on all moves in equal parts; return those that have settled."""
        in_question = np.concatenate([pair.rows for pair in pairs])
        errors, shape = np.full(len(pairs), np.inf), (UPDATES, HALF_BATCH)
        for _ in range(MEASUREMENTS):
            any_rows = rng.integers(len(moves["end"]), size=shape)
            self.model.fit(moves, np.hstack([rng.choice(in_question, shape), any_rows]))
            misses = (np.linalg.norm(self.model.misses(moves, p.rows), axis=1) for p in pairs)
            before, errors = errors, np.array([each.mean() for each in misses])
            stable = np.abs(errors - before) < STABLE_CHANGE * self.tuning.move_length
            if stable.all():
                break
        return [pair for pair, is_stable in zip(pairs, stable, strict=True) if is_stable]
