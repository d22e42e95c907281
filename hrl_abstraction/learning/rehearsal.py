"""Try a user's own learner before a run is begun with it."""

import numpy as np
import torch

from hrl_abstraction.errors import InputError
from hrl_abstraction.learning import recipes
from hrl_abstraction.learning.course import Course
from hrl_abstraction.learning.learners import new_learner
from hrl_abstraction.learning.networks import card_for, snapshot
from hrl_abstraction.learning.settings import TrainSettings
from hrl_abstraction.learning.sharing import torch_to_ourselves


@torch_to_ourselves()
def check_learns_a_policy(course: Course, settings: TrainSettings) -> None:
    """Raise an InputError unless it can be built, and its actor can be stored without code."""
    scenario = course.task.scenario
    recipe = course.custom.recipe(recipes.phases(settings, scenario, course.one_arm)[0])
    try:
        model = new_learner(settings, recipe, scenario, seed=0).model
    except (AssertionError, TypeError, ValueError) as error:
        raise InputError(f"algorithm: {course.custom.record()['algorithm']}: {error}") from error
    card = card_for(scenario, settings)
    observations = torch.randn(64, len(card.observation_names)).numpy()
    for weights in model.policy.parameters():  # fresh ones give actions too near 0 to tell apart
        weights.data += 0.05 * torch.randn_like(weights)
    wanted = model.predict(observations, deterministic=True)[0]
    try:
        is_same = np.allclose(snapshot(model, card)(observations), wanted, atol=1e-3)
    except (AttributeError, TypeError, ValueError):
        is_same = False
    if not is_same:
        raise InputError(
            "algorithm: its actor cannot be stored as a policy, which is an MLP with Tanh or ReLU; "
            "leave out what changes that, or let it learn on the Gymnasium environment"
        )
