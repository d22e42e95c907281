"""The tip grid's time does not depend on how long its paths are."""

import numpy as np
import pytest

from hrl_abstraction.abstraction.tip_grid import _steps_to


@pytest.mark.timeout(20)  # a sweep of the grid for each step of the path would take an hour
def test_a_path_through_half_of_all_cells_is_found_in_one_pass():
    is_open = np.ones((701, 700), bool)
    is_open[1::4, :-1] = is_open[3::4, 1:] = False
    steps = _steps_to(0, is_open).reshape(is_open.shape)
    assert steps[-1, -1] == is_open.sum() - 1
    assert steps[1, 0] == 1  # a closed cell can be left
