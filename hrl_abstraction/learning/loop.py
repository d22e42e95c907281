"""The training loop: learn a little, test, keep the best, and decide whether to go on."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from stable_baselines3.common.utils import ConstantSchedule

from hrl_abstraction.arrays import Floats
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.policy import Policy
from hrl_abstraction.envs.reach import ReachTask
from hrl_abstraction.errors import InterruptError
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.learning import recipes
from hrl_abstraction.learning.checkpoint import restore_learner
from hrl_abstraction.learning.course import Course
from hrl_abstraction.learning.learners import Learner, new_learner
from hrl_abstraction.learning.logbook import Logbook
from hrl_abstraction.learning.networks import snapshot
from hrl_abstraction.learning.progress import (
    CHECKPOINT,
    ROBUST_STARTS,
    Progress,
    Trial,
    moved_successes,
)
from hrl_abstraction.learning.recipes import Recipe
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.sharing import torch_to_ourselves
from hrl_abstraction.world.trajectory import score

_STEPS_WHILE_CAUGHT = 5  # arms that slide along an obstacle trace its outline


@dataclass(frozen=True)
class Phase:
    """One learner's stretch of training, up to `last_step` or a test after which it `is_over`."""

    learner: Learner
    recipe: Recipe
    last_step: int
    is_over: Callable[[Progress], bool] = lambda progress: False


@torch_to_ourselves()
def train(course: Course, settings: TrainSettings, folder: Path, shows_bar: bool) -> Progress:
    """Reach, then polish, going on from the folder's checkpoint if it has one.

    Saves and returns early if `stop_requested` is set.
    """
    task, budget = course.task, settings.max_steps
    assert budget is not None and settings.polish_steps is not None
    assert settings.actions is not None
    task.observer = settings.observer(task.scenario.robot)
    task.actions = settings.actions
    presets = recipes.phases(settings, task.scenario, course.one_arm)
    reaching, polishing = map(course.custom.recipe, presets)

    def fresh_learner(recipe: Recipe, restarts: int) -> Learner:
        seed = int(np.random.default_rng([settings.seed, restarts]).integers(2**31))
        with task.stopwatch.timing("start-up"):
            return new_learner(settings, recipe, task.scenario, seed)

    learner, progress = fresh_learner(reaching, 0), Progress()
    if (folder / CHECKPOINT).exists():
        notes = restore_learner(folder / CHECKPOINT, learner.model)
        progress = TypeAdapter(Progress).validate_python(notes["progress"])
    elif course.warm_start:
        restore_learner(course.warm_start / CHECKPOINT, learner.model, bool(settings.reuse))

    task.stopwatch.switch("other")
    log = Logbook(course, settings, folder, progress, learner, shows_bar)
    with closing(log), suppress(InterruptError):  # which a plant raises if Ctrl-C finds it waiting
        while reaching.reached_at(progress) is None and _may_step(progress, reaching, budget):
            if reaching.is_stalled(progress):
                progress.restarts.append(progress.steps)
                learner = fresh_learner(reaching, len(progress.restarts))
            log.begin("reaching", learner, budget)
            _learn(course, settings, Phase(learner, reaching, budget, reaching.is_over), log)

        course.settle_map(folder)
        if (reached_at := reaching.reached_at(progress)) is None:
            return progress
        last_step = min(budget, reached_at + settings.polish_steps)
        if _may_step(progress, polishing, last_step):
            weights = learner.model.policy.state_dict()
            if progress.steps == reached_at:
                del weights["log_std"]  # polishing starts from its own, gentler exploration
            learner = fresh_learner(polishing, len(progress.restarts))
            learner.model.policy.load_state_dict(weights, strict=False)
            log.begin("polishing", learner, last_step)
            _learn(course, settings, Phase(learner, polishing, last_step), log)
    return progress


def _learn(course: Course, settings: TrainSettings, phase: Phase, log: Logbook) -> None:
    """Episodes of practice. Tests come between them, because they use the same plant."""
    recipe, progress = phase.recipe, log.progress
    rng = np.random.default_rng([settings.seed, progress.steps])
    phase.learner.model.set_random_seed(int(rng.integers(2**31)))
    tested_at, returns = progress.steps, (0.0, 0.0)
    while not stop_requested.is_set():
        task = course.next_task(recipe.arms, rng)
        starts = task.scenario.moved_starts(recipe.arms, recipe.start_noise, rng)
        if recipe.mirrors:
            starts[1::2] = starts[:-1:2]

        is_last = progress.steps + recipe.arms > phase.last_step
        half_episode = recipe.arms * recipe.episode_steps(task, progress) / 2
        is_due = progress.steps - tested_at >= max(1, recipe.test_interval - half_episode)
        may_be_done = (settings.reuse or settings.actions == "follower") and not progress.trials
        if is_last or is_due or may_be_done:
            policy, tested_at = snapshot(phase.learner.model, log.card), progress.steps
            trial = _test(course, policy, recipe, progress, rng, returns)
            log.note(trial)
            if recipe.prefers(trial, progress.kept_trial, task.scenario):
                log.keep(policy)
            if is_last or phase.is_over(progress):
                return
            log.save_now_and_then()

        task.discount, task.weights = recipe.discount, recipe.weights_after(progress)
        with task.stopwatch.timing("inference"):
            returns = _practise(course, task, starts, phase, progress, rng)


def _practise(
    course: Course,
    task: ReachTask,
    starts: Floats,
    phase: Phase,
    progress: Progress,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Learn from one episode. Returns its task reward and guidance, each the mean over arms."""
    learner, recipe = phase.learner, phase.recipe
    length, returns = recipe.episode_steps(task, progress), np.zeros(2)
    with course.homing(progress):
        observations = task.reset(starts)
    while task.steps_taken < length and _may_step(progress, recipe, phase.last_step):
        observations, reward, guidance = task.step(learner.act(observations, rng))
        progress.steps = learner.model.num_timesteps = progress.steps + recipe.arms
        returns += reward.mean(), guidance.mean()
        if course.hear(task):  # a new map is of more use than more steps
            length = min(length, task.steps_taken + _STEPS_WHILE_CAUGHT)
        if learner.remember(reward + guidance, observations, task.steps_taken >= length):
            task.plant.hold()
            share = progress.steps / phase.last_step
            learner.model.lr_schedule = ConstantSchedule(recipe.learning_rate_at(share))
            learner.model._current_progress_remaining = 1 - share  # for any other schedule
            with task.stopwatch.timing("updates"):
                learner.update()
    task.plant.hold()
    return float(returns[0]), float(returns[1])


def _test(
    course: Course,
    policy: Policy,
    recipe: Recipe,
    progress: Progress,
    rng: np.random.Generator,
    returns: tuple[float, float],
) -> Trial:
    """Play the policy from the start pose, and from moved starts if they could make it the best."""
    task, scenario = course.task, course.task.scenario
    with task.stopwatch.timing("tests"):
        new_controller = partial(policy.controller, scenario, task.value_map)
        with course.homing(progress):
            first = task.plant.reset(scenario.start[None])
        result = score(scenario, play(scenario, task.plant, new_controller(), first)[0])
        trial = Trial(
            progress.steps, task.stopwatch.total(), result.success, result.mean_error,
            result.energy, None, result.time_to_target, *returns,
            homing_seconds=progress.homing_seconds,
        )  # fmt: skip
        at_best = replace(trial, moved_successes=ROBUST_STARTS)
        could_win = result.success and recipe.prefers(at_best, progress.kept_trial, scenario)
        if not (could_win and recipe.wants_robust):
            return trial
        moved = moved_successes(scenario, task.plant, new_controller, rng)
        return replace(trial, moved_successes=moved)


def _may_step(progress: Progress, recipe: Recipe, last_step: int) -> bool:
    return progress.steps + recipe.arms <= last_step and not stop_requested.is_set()
