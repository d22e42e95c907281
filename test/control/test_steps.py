"""Pick and place in the simulator. Where things are and what they weigh comes from Pinocchio."""

from dataclasses import replace

import numpy as np
import pinocchio
import pytest
import yaml

import hrl_abstraction as hrl
from hrl_abstraction.abstraction.joint_graph import JointGraph
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.control.steps import play_steps
from hrl_abstraction.envs.reach_env import ReachEnv
from hrl_abstraction.experiments.reach.carried import displacements, stretches_of
from hrl_abstraction.experiments.reach.steps import simulate_steps
from hrl_abstraction.files import locate
from hrl_abstraction.world.grasping import drop_of, first_leg, next_leg
from hrl_abstraction.world.grasping_simulator import GraspingSimulator
from hrl_abstraction.world.models import pinocchio_model
from hrl_abstraction.world.trajectory import legs_of, score

PICK = hrl.load_scenario("arm7_pick")
KEYS = yaml.safe_load(locate("arm7_pick", "config/scenarios").read_text())
GRASP, RELEASE, HOME = KEYS["steps"]
CAN, *FURNITURE = KEYS["obstacles"]


def varied(**changes):
    return hrl.make_scenario(**KEYS | changes)


def tip_at(pose):
    model = pinocchio_model(PICK.robot)
    pinocchio.framesForwardKinematics(model, data := model.createData(), pose)
    return data.oMf[model.getFrameId("tip")].copy()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return hrl.evaluate("follower", PICK, out=tmp_path_factory.mktemp("pick"), report=False)


def test_the_can_ends_where_the_hand_has_taken_it_and_lies_in_the_bin(run):
    assert run.success, run.failure
    grasped, released, _ = run.trajectory.positions[list(run.trajectory.done_at)]
    expected = tip_at(released).act(tip_at(grasped).actInv(np.array(CAN["position"])))
    left = run.summary["steps"][1]
    assert left["object"]["position"] == pytest.approx(expected)
    assert left["drop"] == pytest.approx(expected[2] - 0.02 - CAN["radius"], abs=3e-4)
    assert score(run.scenario, run.trajectory).success
    [moves] = displacements(run.scenario, stretches_of(run.scenario, run.trajectory)).values()
    assert moves[[0, -1]] @ [*CAN["position"], 1] == pytest.approx(
        np.array([CAN["position"], expected])
    )


def test_the_arm_bears_the_can_just_while_it_is_held(run):
    model, motion = pinocchio_model(PICK.robot), run.trajectory
    data, borne = model.createData(), []
    for row in motion.done_at:
        pose = motion.positions[row]
        extra = motion.efforts[row - 1] - pinocchio.computeGeneralizedGravity(model, data, pose)
        slopes = pinocchio.computeFrameJacobian(
            model, data, pose, model.getFrameId("tip"), pinocchio.LOCAL_WORLD_ALIGNED
        )
        borne.append(np.linalg.lstsq(slopes.T, extra)[0][2] / 9.81)
    assert borne == pytest.approx([0, CAN["mass"], 0], abs=0.03)


def test_what_the_can_alone_touches_fails_the_run(run):
    motion = run.trajectory
    row = motion.done_at[0] + 35
    in_hand = tip_at(motion.positions[motion.done_at[0]]).actInv(np.array(CAN["position"]))
    spot = tip_at(motion.positions[row]).act(in_hand + np.array([0.05, 0, 0]))
    fly = hrl.Obstacle(name="fly", shape="sphere", position=spot, radius=0.002)
    failure = score(replace(PICK, obstacles=(*PICK.obstacles, fly)), motion).failure
    assert "'can' touches 'fly'" in failure


def test_a_step_that_is_skipped_or_done_elsewhere_fails_the_run(run):
    motion = run.trajectory
    assert (
        "time ran out on steps[2]"
        in score(PICK, replace(motion, done_at=motion.done_at[:2])).failure
    )
    early = replace(motion, done_at=(*motion.done_at[:2], motion.done_at[1] + 5))
    assert "steps[2] was done" in score(PICK, early).failure


def test_a_grasp_is_chosen_that_fits_at_the_next_step():
    task = hrl.generate_task("arm7", "position", seed=2)
    first = first_leg(task)
    greedy = next_leg(task, 0, first, hrl.plan(first).route[-1])
    with pytest.raises(hrl.NoRouteError):
        JointGraph(20_000).solve(greedy)
    assert score(task, simulate_steps(FOLLOWER, task)).success


@pytest.mark.parametrize(
    "changes",
    [
        {"mismatch": {"noise": 2e-4, "delay": 0.005}},
        {"steps": [GRASP, GRASP | {"grasp": None, "release": True}, GRASP]},
        {"obstacles": [CAN | {"mass": None}, *FURNITURE]},
        {
            "obstacles": [
                *KEYS["obstacles"],
                {"shape": "sphere", "radius": 0.05, "position": [0.4, 0.35, 1.3]}
                | {"velocity": [0, 0, -0.3]},
            ]
        },
    ],
    ids=["noise", "put back", "no mass", "falling ball"],
)
def test_variations_succeed(changes):
    task = varied(**changes)
    assert score(task, simulate_steps(FOLLOWER, task)).failure is None


def test_a_mesh_that_is_held_at_the_start_is_put_down_and_taken_up_again(tmp_path):
    import trimesh

    trimesh.creation.box([0.12, 0.05, 0.056]).export(tmp_path / "brick.stl")
    brick = {"name": "brick", "shape": "mesh", "file": tmp_path / "brick.stl", "mass": 0.2}
    again = RELEASE | {"release": None, "grasp": "brick"}
    task = varied(holding=brick, steps=[RELEASE, HOME, again, HOME], obstacles=FURNITURE)
    run = hrl.evaluate("follower", task, out=tmp_path / "run", report=False)
    assert run.success, run.failure
    legs = [leg for leg, _ in legs_of(run.scenario, run.trajectory)]
    assert [bool(leg.robot.holding) for leg in legs] == [True, False, False, True, True]
    assert drop_of(legs[1]) < 0.005


@pytest.mark.parametrize(("pilot", "robot"), [("marrtino5",) * 2, ("follower", "marrtino_servo")])
def test_a_policy_and_a_servo_arm_do_a_generated_task(pilot, robot):
    task = hrl.generate_task(robot, "position", seed=3)
    assert score(task, simulate_steps(hrl.load_policy(pilot), task)).failure is None


def test_the_arm_waits_at_a_step_until_it_is_told_to_proceed():
    plant, controller = GraspingSimulator(PICK), hrl.StepController(FOLLOWER, PICK)
    state = plant.reset(PICK.start[None])
    with pytest.raises(hrl.HrlError, match="at no step's goal"):
        controller.proceed()
    for _ in range(200):
        state = plant.step(controller(state.positions, state.velocities))
    assert (controller.done, controller.waiting_at) == (0, PICK.task[0])
    assert PICK.goal.is_met(PICK.robot, state.positions)


def test_a_gripper_that_fails_ends_the_episode_with_its_cause():
    def jam(step):
        raise hrl.HrlError("it is jammed")

    motion = play_steps(PICK, GraspingSimulator(PICK), hrl.StepController(FOLLOWER, PICK), jam)
    assert score(PICK, motion).failure.endswith("s: it is jammed")
    assert not motion.done_at


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": []}, "steps: should be a list of goals"),
        ({"target": [0, 0, 1]}, "target and steps are both given"),
        ({"steps": [GRASP | {"grasp": "cam"}]}, r"steps\[0\].grasp: .* did you mean 'can'"),
        ({"steps": [RELEASE]}, r"steps\[0\].release: nothing is held"),
        ({"steps": [GRASP, GRASP | {"grasp": "bottle"}]}, r"steps\[1\].grasp: 'can' is still held"),
        ({"steps": [GRASP | {"release": True}]}, r"steps\[0\]: has both"),
        ({"steps": [GRASP, {"release": True}]}, r"steps\[1\].target: missing"),
        ({"steps": [GRASP, {"target": [3, 0, 0.5]}]}, r"steps\[1\].target: is out of reach"),
        ({"steps": [GRASP, {"target": [100, 550, 48]}]}, r"steps\[1\]: target: .* millimetres"),
        ({"obstacles": [CAN, CAN]}, "2 shapes are named 'can'"),
        ({"obstacles": [CAN | {"velocity": [0, 0.1]}]}, "'can' moves"),
        ({"steps": [GRASP | {"grasp": "bottle"}]}, r"steps\[0\]: grasp: 'bottle' is 0.0\d+ m from"),
        (
            {"obstacles": [CAN | {"height": 0.13}, *FURNITURE]},
            "'can' touches 'shelf', and is stuck",
        ),
        ({"obstacles": [CAN | {"mass": 350}]}, "'can' weighs 350 kg, which is too much"),
        ({"steps": [GRASP, RELEASE | {"target": [0.1, 0.55, 0.038]}]}, "'can' touches 'bin bott"),
    ],
)
def test_a_task_that_cannot_be_done_is_refused_before_any_motion(changes, message):
    with pytest.raises(hrl.InputError, match=message):
        hrl.StepController(FOLLOWER, varied(**changes))


@pytest.mark.parametrize(
    "call",
    [
        hrl.plan,
        hrl.train,
        hrl.optimize,
        FOLLOWER.controller,
        lambda task: hrl.adapt("follower", task),
        lambda task: hrl.evaluate("follower", task, random_layouts=2),
        lambda task: ReachEnv("arm7_pick"),
    ],
)
def test_what_takes_one_goal_refuses_steps_and_leaves_nothing(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(hrl.InputError, match=r"steps: .* takes one goal"):
        call(PICK)
    assert not list(tmp_path.iterdir())
