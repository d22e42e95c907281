from dataclasses import replace

import numpy as np
import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.world.collision import Collider
from hrl_abstraction.world.kinematics import kinematics_of, random_poses
from hrl_abstraction.world.motion import MotionEstimator
from hrl_abstraction.world.movers import Mover
from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.simulator import Simulator

BOX = Obstacle(shape="box", position=(0.2, 0.1, 0.4), size=(0.2, 0.1, 0.3), rpy=(0.3, 0.2, 1))


def ball(position, **keys):
    return Obstacle(shape="sphere", radius=0.02, position=tuple(position), **keys)


@pytest.fixture(scope="module")
def robot():
    return load_scenario("arm7_cage").robot


def test_a_mover_is_as_far_off_as_the_same_obstacle_put_there(robot):
    rng, mover, near = np.random.default_rng(0), Mover(robot, BOX), 0
    for pose in random_poses(robot, 100, rng):
        shift = rng.normal(0, 0.2, 3)
        there = Collider(robot, [BOX.moved(shift)])
        gaps = there.gaps(pose[None], 0.2)
        expected = gaps["metres"][gaps["other"] >= there.model.tree].min(initial=0.2)
        [[found, _]] = mover.clearances(mover.shifted(pose[None], shift), 0.2)
        assert found == pytest.approx(expected, abs=1e-4)
        near += expected < 0.2
    assert near > 30


def test_a_bullet_that_crosses_the_arm_between_two_physics_steps_touches_it():
    scenario = load_scenario("reacher3_trap01")
    [tip] = kinematics_of(scenario.robot).tips(scenario.start[None])
    for beside, expected in ((0, [False, True, False]), (2, [False] * 3)):
        bullet = ball(tip + np.array([beside, 0, 0.65]), velocity=(0, 0, -20))
        plant = Simulator(replace(scenario, obstacles=(bullet,)))
        plant.reset(scenario.start[None])
        assert [plant.step(np.zeros((1, 3))).contacts[0] for _ in range(3)] == expected


def test_methods_are_told_where_an_obstacle_is_and_not_its_velocity(tmp_path):
    scenario = replace(load_scenario("reacher3_trap01"), obstacles=(ball((1, 1), velocity=(1, 0)),))
    scenario.save(tmp_path)
    saved = load_scenario(tmp_path / "scenario.yaml")
    assert saved.obstacles_at(0.5) == (ball((1.5, 1, 0.02)),)
    assert saved.as_known().obstacles == (ball((1, 1, 0.02)),)


def test_a_velocity_in_millimetres_is_refused(tmp_path):
    load_scenario("reacher3_trap01").save(tmp_path)
    path = tmp_path / "scenario.yaml"
    path.write_text(
        path.read_text() + "- {shape: sphere, radius: 0.1, position: [1, 1], velocity: [300, 0]}"
    )
    with pytest.raises(InputError, match=r"velocity.*write 0\.3"):
        load_scenario(path)


def seen(robot, places, noise=0.0, rate=30):
    """The tracks after each sighting of a ball."""
    estimator, rng = MotionEstimator(robot), np.random.default_rng(1)
    return [
        estimator.see([BOX, ball(place + rng.normal(0, noise, 3))], index / rate)[1]
        for index, place in enumerate(places)
    ]


@pytest.mark.parametrize(("noise", "needed", "error"), [(0, 3, 1e-6), (0.002, 13, 0.03)])
def test_a_steady_velocity_is_found(robot, noise, needed, error):
    velocity = np.array([0.1, -0.2, 0.2])
    for [track] in seen(robot, np.outer(range(60), velocity) / 30, noise)[needed - 1 :]:
        assert track.velocity == pytest.approx(velocity, abs=error)


def test_noise_and_a_jump_are_no_motion(robot):
    places = np.zeros((600, 3))
    places[300:] += 0.2
    assert not any(seen(robot, places, noise=0.003))
    assert not any(seen(robot, places))


def test_a_slow_sensor_in_a_fast_stream_moves_on_between_its_sightings_until_it_stops(robot):
    tracks = seen(robot, np.outer(np.minimum(np.arange(40) // 3, 10), [0.03, 0, 0]))
    for index in range(6, 33):
        [track] = tracks[index]
        assert track.velocity == pytest.approx([0.3, 0, 0])
        assert (track.mover.obstacles[0].centre + track.shift)[0] == pytest.approx(index / 100)
    assert not any(tracks[35:])
