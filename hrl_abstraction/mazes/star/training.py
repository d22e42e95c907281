"""The schedule: batches of episodes, with checks, news of progress and saves between them."""

import logging
import time
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch
from stable_baselines3.common.logger import Logger, configure

from hrl_abstraction.errors import HrlError
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.mazes.star.agent import Agent
from hrl_abstraction.mazes.star.episodes import Episodes
from hrl_abstraction.mazes.star.storage import latest_checkpoint, restore_agent, save_agent

PRACTICE_EPISODES = 8  # at once, in pre-training
SCREENING_EPISODES = 8  # a check that could stop the run goes no further if two of these fail
MOST_CHECKS = 20  # in a run to the end of its budget
FINAL_EPISODES = 100
SECONDS_BETWEEN_SAVES = 20
_TRAINING, _CHECK, _FINAL = range(3)  # separate streams of random numbers

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    """Unless it `stops_early`, at a check that passes, checks have no effect on a run."""

    seed: int
    max_steps: int
    stops_early: bool = True


@dataclass
class Progress:
    """How far a run has come.

    Attributes:
        env_steps: Every step learned from, pre-training too.
        test_steps: The steps of checks.
        batches: Of episodes, so far.
        growth: The step count and the number of boxes, at the start and after each change.
        reachability_cuts: How many of the cuts the forward model's bounds placed.
        checks: The step count and the success rate at each check.
        solved: Whether the agent as it is now has passed a check.
    """

    env_steps: int = 0
    test_steps: int = 0
    batches: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    growth: list[tuple[int, int]] = field(default_factory=list)
    reachability_cuts: int = 0
    checks: list[tuple[int, float]] = field(default_factory=list)
    solved: bool = False


def train(agent: Agent, run: Path, schedule: Schedule) -> Progress:
    """Train to the end of the schedule, from the run's checkpoint if it has one.

    Each batch draws its random numbers from the seed and its own number, so a resumed run is the
    same as one that was never stopped.
    """
    if checkpoint := latest_checkpoint(run):
        progress = Progress(**restore_agent(checkpoint, agent)["progress"])
        agent.commander.reachability_cuts = progress.reachability_cuts
    else:
        # A borrowed Controller's batches count too, so the run goes on as the lender's did.
        spent = agent.pretrained_steps
        progress = Progress(spent, batches=spent // (PRACTICE_EPISODES * agent.maze.episode_steps))
        progress.growth.append((0, len(agent.commander.partition)))
    began = time.monotonic() - progress.seconds
    cpu_began = time.process_time() - progress.cpu_seconds
    saved_at, saved_steps = progress.seconds, progress.env_steps
    board = configure(str(run / "tensorboard"), ["tensorboard"])
    with deferred_interrupts(), closing(board):
        _check_if_due(agent, progress, schedule, board)
        while not ((progress.solved and schedule.stops_early) or stop_requested.is_set()):
            if not _train_batch(agent, progress, schedule):
                break
            _check_if_due(agent, progress, schedule, board)
            progress.seconds = time.monotonic() - began
            progress.cpu_seconds = time.process_time() - cpu_began
            if progress.seconds > saved_at + SECONDS_BETWEEN_SAVES:
                save_agent(run, progress.batches, agent, {"progress": asdict(progress)})
                pace = (progress.env_steps - saved_steps) / (progress.seconds - saved_at)
                _tell_time_left(agent, progress, schedule, pace)
                saved_at, saved_steps = time.monotonic() - began, progress.env_steps
        save_agent(run, progress.batches, agent, {"progress": asdict(progress)})
    if stop_requested.is_set():
        steps = f"{progress.env_steps:,} steps"
        raise HrlError(f"stopped and saved after {steps}; continue with --resume --out {run}")
    return progress


def final_test(agent: Agent, seed: int) -> Episodes:
    """Test on whole episodes that neither training nor any check has seen."""
    return agent.test(FINAL_EPISODES, np.random.default_rng([seed, _FINAL]), to_the_end=True)


def seed_networks(seed: int) -> None:
    """Fix torch's random numbers, and keep it to one thread: the networks are small."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)


def _train_batch(agent: Agent, progress: Progress, schedule: Schedule) -> bool:
    """Learn from one batch of episodes; False if the budget has no room for it."""
    episodes = PRACTICE_EPISODES if agent.is_practising else agent.tuning.episodes_at_once
    steps = min(agent.maze.episode_steps, (schedule.max_steps - progress.env_steps) // episodes)
    if steps <= 0:
        return False
    rng = np.random.default_rng([schedule.seed, _TRAINING, progress.batches])
    seed_networks(int(rng.integers(2**63)))
    progress.batches += 1
    progress.env_steps += agent.train(episodes, steps, rng)
    progress.solved = False
    progress.reachability_cuts = agent.commander.reachability_cuts
    if len(agent.commander.partition) > progress.growth[-1][1]:
        progress.growth.append((progress.env_steps, len(agent.commander.partition)))
    return True


def _check_if_due(agent: Agent, progress: Progress, schedule: Schedule, board: Logger) -> None:
    period, episodes = agent.tuning.check_period, agent.tuning.check_episodes
    if not schedule.stops_early:
        period = max(period, schedule.max_steps // MOST_CHECKS)
    due = progress.checks[-1][0] + period if progress.checks else 0
    if progress.env_steps < due or agent.is_practising:
        return
    rng = np.random.default_rng([schedule.seed, _CHECK, progress.batches])
    batches = [agent.test(SCREENING_EPISODES if schedule.stops_early else episodes, rng)]
    if schedule.stops_early and np.count_nonzero(~batches[0].succeeded) <= 1:
        batches.append(agent.test(episodes - SCREENING_EPISODES, rng))
    rate = float(np.concatenate([batch.succeeded for batch in batches]).mean())
    progress.test_steps += sum(int(batch.lengths.sum()) for batch in batches)
    progress.checks.append((progress.env_steps, rate))
    progress.solved = rate >= agent.tuning.stop_rate
    boxes = len(agent.commander.partition)
    _log.info("%s steps: success %.0f%%, boxes %d", f"{progress.env_steps:,}", 100 * rate, boxes)
    board.record("test/success_rate", rate)
    board.record("partition/boxes", boxes)
    board.dump(progress.env_steps)


def _tell_time_left(agent: Agent, progress: Progress, schedule: Schedule, pace: float) -> None:
    left = timedelta(seconds=round((schedule.max_steps - progress.env_steps) / pace))
    doing = "pre-training the Controller" if agent.is_practising else "training"
    steps = f"{progress.env_steps:,} of {schedule.max_steps:,}"
    _log.info("%s steps: %s, saved; the rest would take %s at this pace", steps, doing, left)
