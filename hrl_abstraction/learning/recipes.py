"""The learners' settings. They depend on the robot, and never on the layout."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from hrl_abstraction.envs.guidance import PROGRESS_WEIGHT
from hrl_abstraction.envs.reach import ReachTask, RewardWeights
from hrl_abstraction.learning.progress import Progress, Trial
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.world.scenario import Scenario

_MAX_CONTACT_GROWTH, _MAX_HASTE_GROWTH = 30.0, 2.5
_BRISK_STRIDE = 0.06  # rad per step
# An actor that is blind to these can only follow the map.
_PLACE = ("position", "sin", "cos", "offset", "cost")


@dataclass(frozen=True)
class Recipe:
    """How to learn for one phase of training.

    Attributes:
        final_rate: What the learning rate falls to, evenly, if it does.
        own_rate: In place of both, a rate or a schedule as Stable-Baselines3 takes it.
        gain_boost: How many times higher it is for the gains' constant parts.
        start_noise: Radians by which each joint's start is moved in training.
        test_interval: Steps between tests; each comes at the nearest end of an episode.
        rollout: PPO's steps per update, over all arms.
        log_std: Where the tuned PPO's exploration starts.
        persistence: The correlation of that exploration from one step to the next. An arm's
            inertia averages away noise that has none.
        mirrors: Whether arms explore in pairs, from one start and in opposite ways. What the
            two earn then differs by their exploration alone.
        wants_robust: Whether a successful policy is also tested from moved starts.
        fixed_steps: For when tests cannot judge: the target counts as reached after this many
            steps, and the latest policy is the one kept.
        patience: Steps without improvement, after which the learner starts afresh.
        contact_growth: Multiplies the charge for contact after each test that arrives but fails.
            At the paper's -1 a step, brushing through an obstacle pays better than going round.
        haste_growth: Likewise for the price on speed, for an arm that can outrun its brakes.
        dwell: Seconds that episodes go on after the tested policy arrives; None for all of them.
        slack: Seconds that episodes go on after the map's route could be done; None likewise.
        unseen: The parts of an observation that the tuned PPO's actor ignores.
        algorithm: A Stable-Baselines3 class, in place of the settings' `algo`.
        compares_arms: Whether PPO judges each arm against the others.
        options: The rest of the SB3 learner's arguments.
    """

    arms: int
    discount: float
    learning_rate: float = 2e-3
    final_rate: float | None = None
    own_rate: float | Callable[[float], float] | None = None
    gain_boost: float = 1.0
    start_noise: float = 0.05
    test_interval: int = 2048
    rollout: int = 2048
    log_std: float = -1.2
    persistence: float = 0.0
    mirrors: bool = False
    wants_robust: bool = True
    fixed_steps: int | None = None
    patience: float = math.inf
    contact_growth: float = 1.0
    haste_growth: float = 1.0
    dwell: float | None = None
    slack: float | None = None
    unseen: tuple[str, ...] = ()
    weights: RewardWeights = field(default_factory=RewardWeights)
    algorithm: Any = None
    compares_arms: bool = True
    options: dict[str, Any] = field(default_factory=dict)

    def learning_rate_at(self, share: float) -> float:
        """The rate once this share of the steps is taken."""
        if (own := self.own_rate) is not None:
            return own(1 - share) if callable(own) else own
        return (1 - share) * self.learning_rate + share * (self.final_rate or self.learning_rate)

    def weights_after(self, progress: Progress) -> RewardWeights:
        """The reward, with the charge for contact that the tests so far call for."""
        brushes = sum(not trial.is_robust for trial in progress.arrivals)
        growth = min(self.contact_growth ** min(brushes, 100), _MAX_CONTACT_GROWTH)
        caution = min(self.haste_growth ** min(brushes, 100), _MAX_HASTE_GROWTH)
        weights = self.weights
        return replace(weights, contact=growth * weights.contact, haste=caution * weights.haste)

    def episode_steps(self, task: ReachTask, progress: Progress) -> int:
        """How long an episode of practice is."""
        scenario = task.scenario
        if self.slack is not None and task.value_map:
            route = task.value_map.cost(scenario.start[None])[0]
            seconds = route / scenario.robot.profile.cruise_speed + self.slack
        elif self.dwell is not None and (arrivals := progress.arrivals):
            seconds = (arrivals[-1].time_to_target or 0.0) + self.dwell
        else:
            return scenario.steps
        return min(scenario.steps, math.ceil(seconds / scenario.control_period))

    def prefers(self, trial: Trial, kept: Trial | None, scenario: Scenario) -> bool:
        """Robust beats successful beats neither; among equals, the better motion wins."""
        error, effort = self.weights.error, self.weights.effort
        per_energy = effort / error / scenario.duration if error else 0.0

        def rank(each: Trial) -> tuple[bool, bool, float]:
            return each.is_robust, each.success, -(each.mean_error + per_energy * each.energy)

        return kept is None or self.fixed_steps is not None or rank(trial) >= rank(kept)

    def reached_at(self, progress: Progress) -> int | None:
        """The step count of the first test that was good enough."""
        if self.fixed_steps is not None:
            return next((t.steps for t in progress.trials if t.steps >= self.fixed_steps), None)
        trial = progress.first_robust if self.wants_robust else progress.first_success
        return trial.steps if trial else None

    def is_stalled(self, progress: Progress) -> bool:
        return progress.steps_since_improvement() >= self.patience

    def is_over(self, progress: Progress) -> bool:
        return self.reached_at(progress) is not None or self.is_stalled(progress)


def phases(settings: TrainSettings, scenario: Scenario, one_arm: bool) -> tuple[Recipe, Recipe]:
    """How to learn to get there, and then to get there well."""
    reaching = replace(_reaching(settings, scenario), wants_robust=settings.stop == "robust")
    if one_arm:  # which has one start, so it never proves robust and is never polished
        reaching = replace(reaching, arms=1, start_noise=0.0)
    polishing = _polishing(settings)
    if settings.random_layouts:
        reaching, polishing = _for_any_scene(reaching, polishing)
    if settings.actions == "follower":  # which arrives from the first step on
        pacing, steps = _pacing(polishing), 0 if settings.random_layouts else None
        return replace(reaching, fixed_steps=steps, unseen=pacing.unseen), pacing
    if scenario.robot.profile.max_acceleration and settings.credit == "short":
        return _through_the_model(reaching), _polishing_through_the_model(polishing, reaching)
    return reaching, polishing


def _reaching(settings: TrainSettings, scenario: Scenario) -> Recipe:
    is_planar = len(scenario.target) == 2
    options: dict[str, Any]
    if settings.preset == "paper":
        return Recipe(1, 0.9 if is_planar else 0.99, learning_rate=1e-3, start_noise=0.0)
    if settings.preset == "plain":
        return Recipe(1, 0.99, learning_rate=3e-4, compares_arms=False)
    if settings.algo == "sac":
        options = {"learning_starts": 500, "gradient_steps": 4, "ent_coef": "auto_0.1"}
        return Recipe(20, 0.9, options=options | {"policy_kwargs": {"net_arch": [64, 64]}})
    if settings.credit == "short":
        return _short_sighted(settings, scenario)
    # Here the greedy way often ends with a link caught on an obstacle. So credit is far-sighted,
    # and exploration keeps its direction long enough to try another way. The small charge for
    # speed teaches damping first, without which the arm only bounces about.
    options = {"clip_range": 0.4, "batch_size": 250, "n_epochs": 3, "gae_lambda": 0.98}
    recipe = Recipe(20, 0.98, rollout=1000, contact_growth=1.5, options=options)
    if is_planar:
        weights = RewardWeights(guidance=3.0, speed=0.01)
        return replace(recipe, log_std=-1.3, persistence=0.9, patience=40_000, weights=weights)
    weights = RewardWeights(guidance=3.0, speed=0.04, contact=2.0)  # bold moves only hit the floor
    return replace(recipe, log_std=-1.8, persistence=0.8, patience=80_000, weights=weights)


def _short_sighted(settings: TrainSettings, scenario: Scenario) -> Recipe:
    """The slope says what to do next, so a few arms and small, frequent updates will do.

    The gains learn fast and the network slowly, as so few steps would only teach it their noise.
    Speed is dear, so that the first policy to arrive is one that keeps to the route.
    """
    # A slow arm is paid more per radian, or its steps would be lost in the critic's errors.
    stride = scenario.robot.profile.cruise_speed * scenario.control_period
    progress = PROGRESS_WEIGHT * max(1.0, _BRISK_STRIDE / stride)
    recipe = Recipe(
        arms=4,
        discount=0.9,
        learning_rate=2.5e-4,
        gain_boost=10.0,
        test_interval=300,
        rollout=40,
        mirrors=True,
        patience=30_000,
        contact_growth=1.5,
        slack=0.0,
        weights=RewardWeights(progress=progress, haste=2.5),
        options={"clip_range": 0.4, "batch_size": 40, "n_epochs": 2, "gae_lambda": 0.7},
    )
    if not settings.learns_map:
        return recipe
    # Contacts are the map's to avoid, and a policy that feared them would not try its routes.
    weights = replace(recipe.weights, contact=0.2)
    return replace(recipe, contact_growth=1.0, slack=0.2, unseen=_PLACE, weights=weights)


def _polishing(settings: TrainSettings) -> Recipe:
    """Near the target early, with little effort.

    A rollout spans a whole episode, or each update would spoil one part of it to suit another.
    """
    nearness = 0.0 if settings.learns_map else 0.1
    return Recipe(
        arms=48,
        discount=0.98,
        learning_rate=3e-3,
        final_rate=1e-4,
        gain_boost=0.3,
        test_interval=12_800,
        rollout=3840,
        log_std=-1.8,
        mirrors=True,
        dwell=0.3,
        unseen=_PLACE if settings.learns_map else (),  # it is for new targets too
        weights=RewardWeights(
            within_tolerance=0.05, guidance=0.3, haste=0.3, error=1.0, effort=2.0, nearness=nearness
        ),
        options={"batch_size": 640, "n_epochs": 4, "gae_lambda": 0.9},
    )


def _for_any_scene(reaching: Recipe, polishing: Recipe) -> tuple[Recipe, Recipe]:
    """On changing layouts no corner can be cut, and one layout's tests cannot choose for all.

    The actor sees no pose and no target, only what the map says, so it has nothing to memorise.
    """
    reaching, polishing = (
        replace(r, fixed_steps=4000, patience=math.inf, contact_growth=1, slack=0.4, unseen=_PLACE)
        for r in (reaching, polishing)
    )
    return reaching, replace(
        polishing,
        arms=32,
        rollout=6400,  # so that an update spans several layouts
        test_interval=50_000,
        log_std=-2.6,
        weights=replace(polishing.weights, within_tolerance=0.1, contact=2.0, nearness=2.0),
    )


def _pacing(polishing: Recipe) -> Recipe:
    """For a policy that adds to the follower, and trades energy against time along the route."""
    return replace(
        polishing,
        discount=0.985,
        gain_boost=0.1,
        log_std=-2.0,
        slack=0.0,
        unseen=("position", "sin", "cos", "offset", "turn"),
        weights=RewardWeights(within_tolerance=0.25, guidance=0.0, effort=1.0, nearness=1.0),
        options=polishing.options | {"gae_lambda": 0.95},
    )


def _through_the_model(recipe: Recipe) -> Recipe:
    """For an arm whose actions are accelerations, and whose goal may be a few millimetres wide.

    It must practise landing. Its brakes are weak for its speed, so haste gets dearer if it
    brushes something. And a gain on `turn` swings it wide in bends.
    """
    slack = None if recipe.slack is None else 0.5
    return replace(recipe, haste_growth=1.25, slack=slack, unseen=(*recipe.unseen, "turn"))


def _polishing_through_the_model(polishing: Recipe, reaching: Recipe) -> Recipe:
    """Paid for its error alone, it would run at its speed limits, where it cannot steer."""
    recipe, progress = _through_the_model(polishing), reaching.weights.progress
    weights = replace(recipe.weights, contact=5.0, guidance=1.0, progress=progress, haste=0.8)
    return replace(
        recipe,
        arms=32,
        discount=0.95,
        learning_rate=7e-4,
        gain_boost=6.0,
        rollout=2560,
        haste_growth=1.0,
        weights=replace(weights, nearness=5 * weights.nearness),
    )
