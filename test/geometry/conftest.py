import numpy as np
import pytest
from reference_arms import random_arm

from hrl_abstraction.world.robot import load_robot


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session", params=["arm7", "RRRRRR", "PRRPRRP", "RRrRRRrpr"])
def robot(request, tmp_path_factory):
    """The shipped arm, and three of random build: hinges alone, sliders, and mimic joints."""
    if request.param == "arm7":
        return load_robot("arm7")
    return random_arm(tmp_path_factory.mktemp("arm"), request.param)
