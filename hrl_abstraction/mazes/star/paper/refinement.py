"""The published refinement: after each episode, reachability for the pairs of boxes in it."""

from dataclasses import dataclass

import numpy as np

from hrl_abstraction.arrays import Floats
from hrl_abstraction.mazes.abstraction.reachability import Reachability, share_inside
from hrl_abstraction.mazes.abstraction.zonotope import gradient_bounds
from hrl_abstraction.mazes.star.forward_model import ForwardModel
from hrl_abstraction.mazes.star.paper.commander import Commander, reachable
from hrl_abstraction.mazes.star.paper.numbers import MAX_BOXES

# The authors count a window at every step, and we a move: these are divided by its period.
STEPS_BEFORE_JUDGING = 5000
STEPS_IN_A_REACHING_PART = 100
SAMPLES, EPOCHS, BATCH = 64, 3, 32


@dataclass(frozen=True)
class PublishedReachability(Reachability):
    """A piece misses if its bounds cover little of the target, or it has too few starts."""

    misses_below: float = 0.01
    depth: int = 5
    least_starts: float = 0

    _if_unknown = False

    def _is_known(self, visited: Floats) -> bool:
        return len(visited) > self.least_starts

    def _misses(self, image: Floats) -> bool:
        return bool(share_inside(self.target, image) <= self.misses_below)

    def _axis_to_bisect(self, piece: Floats, axes: list[int]) -> int:
        """That with the largest smear."""
        smears = np.ptp(piece, axis=0) * gradient_bounds(self.network, piece).sum(axis=0)
        return axes[int(smears[axes].argmax())]


def refine(
    commander: Commander,
    model: ForwardModel,
    new_moves: int,
    period: int,
    stable_change: float,
    rng: np.random.Generator,
) -> None:
    """Train the model on each pair among the new moves, and judge those on which it has settled."""
    if len(commander.moves) * period < STEPS_BEFORE_JUDGING or new_moves == 0:
        return
    moves, partition = commander.moves.columns, commander.partition
    sources = partition.locate(moves["start"])
    targets = partition.locate(moves["target"].mean(axis=1))
    new_pairs = np.column_stack([sources, targets])[-new_moves:][~moves["to_goal"][-new_moves:]]
    changed: set[int] = set()
    for source, target in np.unique(new_pairs, axis=0).tolist():
        rows = np.flatnonzero((sources == source) & (targets == target))
        error = np.mean(model.misses(moves, rows) ** 2)
        model.fit(moves, np.tile(rng.choice(rows, SAMPLES), EPOCHS).reshape(-1, BATCH))
        is_stable = abs(np.mean(model.misses(moves, rows) ** 2) - error) < stable_change
        is_open = not (
            commander.forbidden[source, target]
            or target in reachable(commander.reaches, source)
            or {source, target} & changed
        )
        if is_stable and is_open and len(rows) * period > STEPS_BEFORE_JUDGING:
            box, sent = partition.boxes[target], moves["target"][rows]
            # A box that always holds the goal is never sent itself, so the model cannot know it.
            corners = box if (sent == box).all(axis=(1, 2)).any() else sent[-1]
            least = STEPS_IN_A_REACHING_PART / period
            question = PublishedReachability(model.sent_to(corners), box, 0.0, least_starts=least)
            finer, reaching = question.divide(commander.partition, source, moves["start"][rows])
            if reaching and len(finer) <= MAX_BOXES:
                commander.accept(finer, source, reaching, target)
                changed.add(source)
