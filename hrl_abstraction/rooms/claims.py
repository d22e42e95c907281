"""What Cipollone et al. (2025) say of their Figures 2, 3 and 5, judged on finished runs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hrl_abstraction.rooms.arms import Arm, Method

CONVERGED = 1.1  # times the optimal episode length
SAME_RETURN = 1e-6  # returns this close differ only by rounding
EARLY_EPISODES = 200

ROOMS4 = Method("rooms4")
ROOMS4_PLAIN = Method("rooms4", "none")
ROOMS4_DELAYED = Method("rooms4", "none", "delayed-q")
ROOMS8 = Method("rooms8")
ROOMS8_PLAIN = Method("rooms8", "none")
ROOMS8_DELAYED = Method("rooms8", "none", "delayed-q")
ROOMS8_INVARIANT = Method("rooms8", "return-invariant")
FAULTY_B = Method("rooms8_faulty_b")
FAULTY_C = Method("rooms8_faulty_c")
OFFICE = Method("office")
OFFICE_PLAIN = Method("office", "none")

Finding = tuple[bool, str]  # whether a claim held, and the measurements that decide it


@dataclass(frozen=True)
class Verdict:
    """A claim about one of the paper's figures. `held` is None if its runs are missing."""

    figure: str
    claim: str
    held: bool | None
    evidence: str


def judge_claims(arms: Mapping[Method, Arm]) -> list[Verdict]:
    """A verdict on every claim."""
    verdicts = []
    for figure, claim, judge, methods in _CLAIMS:
        if all(method in arms for method in methods):
            verdicts.append(Verdict(figure, claim, *judge(*(arms[method] for method in methods))))
        else:
            verdicts.append(Verdict(figure, claim, None, "runs are missing"))
    return verdicts


def steps_to_converge(arm: Arm) -> float:
    """The count from which the median seed's tests stay near the optimal length; else infinite."""
    is_near = np.median(arm.test_lengths, axis=0) <= CONVERGED * arm.figure("optimal_length")[0]
    stays_near = np.logical_and.accumulate(is_near[::-1])[::-1]
    return float(arm.test_steps[stays_near].min(initial=math.inf))


def _all_converge(*arms: Arm) -> Finding:
    return all(math.isfinite(steps_to_converge(arm)) for arm in arms), _convergence(*arms)


def _never_converges(arm: Arm) -> Finding:
    final = arm.figure("episode_length").mean()
    return math.isinf(steps_to_converge(arm)), f"{_convergence(arm)}; final length {final:.1f}"


def _converge_in_order(*arms: Arm) -> Finding:
    steps = [steps_to_converge(arm) for arm in arms]
    return all(sooner < later for sooner, later in pairwise(steps)), _convergence(*arms)


def _all_beat_the_last(*arms: Arm) -> Finding:
    """Budgets may differ, and a method has only lost once its own has run out."""
    *guided, plain = arms
    to_beat = min(steps_to_converge(plain), plain.test_steps[-1])
    return all(steps_to_converge(arm) < to_beat for arm in guided), _convergence(*arms)


def _only_first_varies(first: Arm, second: Arm) -> Finding:
    varied, flat = _spread_of_early_failures(first), _spread_of_early_failures(second)
    return varied > SAME_RETURN > flat, f"standard deviation {varied:.3f} against {flat:.3f}"


def _trains_shorter(first: Arm, second: Arm) -> Finding:
    guided, plain = (_late_training_length(arm) for arm in (first, second))
    return guided < plain, f"{guided:.0f} against {plain:.0f} steps in the last tenth of training"


def _spread_of_early_failures(arm: Arm) -> float:
    early = slice(EARLY_EPISODES)
    returns = (run["shaped_return"][early][run["completed"][early] == 0] for run in arm.episodes)
    return float(np.mean([failed.std() for failed in returns]))


def _late_training_length(arm: Arm) -> float:
    return float(arm.training_lengths(bins=10)[1][:, -1].mean())


def _convergence(*arms: Arm) -> str:
    steps = map(steps_to_converge, arms)
    return ", ".join(f"{n / 1000:.0f}k" if math.isfinite(n) else "never" for n in steps)


_CLAIMS: tuple[tuple[str, str, Callable[..., Finding], tuple[Method, ...]], ...] = (
    (
        "2a",
        "Algorithm 1, Q-learning and Delayed Q-learning all converge",
        _all_converge,
        (ROOMS4, ROOMS4_PLAIN, ROOMS4_DELAYED),
    ),
    ("2b", "Q-learning does not converge within the budget", _never_converges, (ROOMS8_PLAIN,)),
    (
        "2b",
        "Algorithm 1 converges, and before Delayed Q-learning",
        _converge_in_order,
        (ROOMS8, ROOMS8_DELAYED),
    ),
    (
        "3a",
        "Algorithm 1's shaping converges before the return-invariant kind",
        _converge_in_order,
        (ROOMS8, ROOMS8_INVARIANT),
    ),
    (
        "3a",
        "Only Algorithm 1's early returns vary between episodes",
        _only_first_varies,
        (ROOMS8, ROOMS8_INVARIANT),
    ),
    (
        "3b",
        "The correct graph is fastest, then (b), then (c)",
        _converge_in_order,
        (ROOMS8, FAULTY_B, FAULTY_C),
    ),
    (
        "3b",
        "All three graphs converge, and before unguided Q-learning",
        _all_beat_the_last,
        (ROOMS8, FAULTY_B, FAULTY_C, ROOMS8_PLAIN),
    ),
    (
        "5",
        "Shaping shortens Dueling DQN's training episodes",
        _trains_shorter,
        (OFFICE, OFFICE_PLAIN),
    ),
)
