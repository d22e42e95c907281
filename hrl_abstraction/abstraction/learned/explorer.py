"""Solve the graph of boxes for the cheapest way to the target that experience leaves open."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from hrl_abstraction.abstraction.learned.belief import MARGIN, Belief
from hrl_abstraction.abstraction.learned.boxes import refined_partition
from hrl_abstraction.abstraction.learned.experience import EXPERIENCE_FILE, Experience, JointSpace
from hrl_abstraction.abstraction.learned.tip_model import TipModel
from hrl_abstraction.abstraction.paths import costs_along, resample, ways_out
from hrl_abstraction.abstraction.route_map import OFF_ROUTE, SPACING, route_map
from hrl_abstraction.abstraction.value_map import ValueMap
from hrl_abstraction.arrays import Bools, Floats, Ints

MAX_JOINTS = 7  # the tip model has 3 ** joints weights
_GOAL_DWELL = 0.5  # the last pose counts as this many radians of path, as the arm stays there
_MISS = 4.0  # cost of ending a whole tolerance from the target
_NO_GOAL = 1e5  # per tolerance beyond it: a near miss is no goal, however easy its way is
_MAX_NEWS = 10_000  # steps that are held as they came
_MORE_SAMPLES = 1.25
_TOP_RATE = 3.0  # of cost per radian, in the map that guides
_KNOT_SPACING = 0.15  # rad
_TRIES = 10  # places for each knot, in a round of tightening
_one_thread = ThreadpoolController().wrap(limits=1)  # each count of threads rounds differently


class Explorer:
    """Hears where the arms go, and maps the way to a target. It is told nothing else.

    Attributes:
        steps: How many it has heard.
    """

    def __init__(self, space: JointSpace, experience: Experience) -> None:
        self.space, self._experience = space, experience
        self.steps = int(experience.steps.max(initial=0))
        self._news: list[tuple[Floats, Floats, Bools]] = []
        self._model: TipModel | None = None
        self._fitted_to = 0  # samples
        self._goals: tuple[Floats, Floats] | None = None  # a target, and the model's poses for it

    def hear(self, poses: Floats, tips: Floats, contacts: Bools) -> None:
        """Take in one step of any number of arms."""
        self._news.append((poses, tips, contacts))
        self.steps += len(poses)
        if len(self._news) > _MAX_NEWS:
            self._digest()

    @property
    def experience(self) -> Experience:
        self._digest()
        return self._experience

    def save(self, run: Path) -> None:
        """Write all that it has found into a run folder."""
        self.experience.save(run / EXPERIENCE_FILE)

    def _digest(self) -> None:
        if self._news:
            poses, tips, contacts = map(np.concatenate, zip(*self._news, strict=True))
            steps = np.arange(self.steps - len(poses), self.steps) + 1
            news, self._news = Experience(poses, tips, contacts, np.ones_like(steps), steps), []
            self._experience = self._experience.with_news(news, self.space)

    @_one_thread
    def belief(self, tolerance: float) -> Belief:
        """What it makes of its experience, with the tip modelled to well within the tolerance."""
        return Belief(self.space, self.experience, self._tip_model(tolerance))

    @_one_thread
    def solve(self, start: Floats, target: Floats, tolerance: float) -> ValueMap:
        """The value map. There always is a route, though it may lead through likely contacts."""
        space, belief = self.space, self.belief(tolerance)
        model, goals = belief.model, self._goal_poses(belief.model, target, tolerance)

        def goal_costs(poses: Floats) -> Floats:
            misses = np.linalg.norm(model(poses) - target, axis=1) / tolerance
            beyond = _NO_GOAL * np.maximum(misses - 0.8, 0.0)
            return _MISS * misses**2 + beyond + _GOAL_DWELL * belief.rates(poses)

        partition = refined_partition(belief)
        centres, edges = partition.centres.copy(), partition.neighbours()
        home = int(partition.locate(start[None])[0])
        centres[home] = start  # the middle of its box may lie beyond a wall
        edges = edges[edges[:, 0] < edges[:, 1]]
        lengths = np.linalg.norm(
            (centres[edges[:, 0]] - centres[edges[:, 1]]) / space.radian, axis=1
        )
        edge_costs = lengths * belief.rates(centres)[edges].mean(axis=1)
        costs, goal_boxes = goal_costs(goals), partition.locate(goals)
        exit_costs = np.full(len(partition), np.inf)
        np.minimum.at(exit_costs, goal_boxes, costs - costs.min())
        boxes = _best_path(home, centres, edges, lengths, edge_costs, exit_costs, belief)
        goal = goals[np.where(goal_boxes == boxes[-1], costs, np.inf).argmin()]

        def near_goals(poses: Floats) -> tuple[Floats, Floats]:
            poses = np.vstack([poses[:1], model.reach_for(target, poses[1:], rounds=2)])
            return poses, goal_costs(poses)

        route = _tighten(np.vstack([start, centres[boxes[1:-1]], goal]), belief, near_goals)
        # The choice is made, and guidance that tried to say how doubtful it is would be spiky.
        route_costs = costs_along(route, space.radian, np.minimum(belief.rates(route), _TOP_RATE))
        exit_costs += 0.5  # other goal poses are only for arms that are far off the route
        np.minimum.at(exit_costs, partition.locate(route), route_costs / OFF_ROUTE)
        tree = ways_out(edges, np.minimum(edge_costs, 2 * _TOP_RATE * lengths), exit_costs)
        room = np.minimum(belief.gaps(route) / MARGIN, 1.0)
        return route_map(space.names, space.radian, route, route_costs, room, centres, tree)

    def _tip_model(self, tolerance: float) -> TipModel:
        """Fitted anew if there are many more samples, or if it failed to foresee the latest."""
        poses, tips, model = self.experience.poses, self.experience.tips, self._model
        if model and len(poses) < _MORE_SAMPLES * self._fitted_to:
            misses = np.abs(model(poses[-100:]) - tips[-100:])
            if misses.max(initial=0.0) <= 4 * model.noise + tolerance / 100:
                return model
        self._model, self._goals = TipModel.fit(self.space, poses, tips), None
        self._fitted_to = len(poses)
        return self._model

    def _goal_poses(self, model: TipModel, target: Floats, tolerance: float) -> Floats:
        """Poses that the model puts on the target, or elsewhere within tolerance."""
        if self._goals is None or not np.array_equal(self._goals[0], target):
            rng, joints = np.random.default_rng(0), len(self.space.names)
            guesses = rng.uniform(self.space.lower, self.space.upper, (30 * joints**2, joints))
            offsets = rng.uniform(-0.5, 0.5, (len(guesses), len(target))) * tolerance
            offsets[::2] = 0
            self._goals = target, model.reach_for(target + offsets, guesses)
        return self._goals[1]


def _best_path(
    home: int,
    centres: Floats,
    edges: Ints,
    lengths: Floats,
    edge_costs: Floats,
    exit_costs: Floats,
    belief: Belief,
) -> Ints:
    """Boxes from home to an exit. Edges in use are measured, as a wall may lie between centres."""
    is_measured, shares = np.zeros(len(edges), bool), np.linspace(0.05, 0.95, 8)[:, None]
    for _ in range(60):
        boxes = ways_out(edges, edge_costs, exit_costs).path(home)
        is_on_path = np.isin(edges, boxes)
        if is_measured[is_on_path.all(axis=1)].all():
            break
        chosen = np.flatnonzero(is_on_path.any(axis=1) & ~is_measured)
        first, second = centres[edges[chosen].T]
        poses = first[:, None] + shares * (second - first)[:, None]
        rates = belief.rates(poses.reshape(-1, centres.shape[1])).reshape(poses.shape[:2])
        edge_costs[chosen], is_measured[chosen] = lengths[chosen] * rates.mean(axis=1), True
    return boxes


def _tighten(
    path: Floats, belief: Belief, near_goals: Callable[[Floats], tuple[Floats, Floats]]
) -> Floats:
    """Try a few places for every knot, keep the cheapest chain of them, and try again closer."""
    space, rng = belief.space, np.random.default_rng(0)
    end_cost = near_goals(path[-1:])[1][0]
    best = _cost_of(path, belief) + end_cost
    for spread in np.geomspace(0.25, 0.03, 10):
        knots = resample(path, space.radian, _KNOT_SPACING)
        # A move is shared with the knots beside it, as a lone one would only add a kink.
        bends = rng.normal(0, spread, (len(knots) // 4 + 2, _TRIES * len(space.names)))
        along = np.linspace(0, len(bends) - 1, len(knots))[:, None]
        moves = np.maximum(1 - np.abs(along - np.arange(len(bends))), 0) @ bends
        places = knots[:, None] + moves.reshape(len(knots), _TRIES, -1) * space.radian
        places[:, 0], places[1:-1, 1], places[0] = knots, (knots[:-2] + knots[2:]) / 2, knots[0]
        places[-1], end_costs = near_goals(places[-1])
        chain = _cheapest_chain(places, belief, end_costs)
        tried = places[np.arange(len(places)), chain]
        # Knots may straddle a thin wall, so the whole way is looked at before it is taken.
        if (cost := _cost_of(tried, belief) + end_costs[chain[-1]]) < best:
            path, best = tried, cost
    route = resample(path, space.radian, SPACING)
    for _ in range(6):
        route[1:-1] = (route[:-2] + route[1:-1] + route[2:]) / 3
    return resample(route, space.radian, SPACING)


def _cost_of(path: Floats, belief: Belief) -> float:
    poses = resample(path, belief.space.radian, SPACING)
    return float(costs_along(poses, belief.space.radian, belief.rates(poses))[0])


def _cheapest_chain(places: Floats, belief: Belief, end_costs: Floats) -> list[int]:
    """Which of the (knots, tries, joints) places each knot takes, by dynamic programming."""
    rates = belief.rates(places.reshape(-1, places.shape[2])).reshape(places.shape[:2])
    moves = (places[1:, None] - places[:-1, :, None]) / belief.space.radian
    lengths = np.linalg.norm(moves, axis=3)
    lengths += 10 * np.square(np.maximum(lengths - 1.5 * _KNOT_SPACING, 0))  # no leaps
    steps = lengths * (rates[1:, None] + rates[:-1, :, None]) / 2
    costs, choices = end_costs, []
    for step in steps[::-1]:
        choices.append((step + costs).argmin(axis=1))
        costs = (step + costs).min(axis=1)
    chain = [0]
    for choice in reversed(choices):
        chain.append(choice[chain[-1]])
    return chain
