"""A gripper's servo behind each maker's SDK, in simulated time."""

import types
from dataclasses import replace

import guard_bench
import pytest
from guard_bench import write_profile

import hrl_abstraction as hrl
from hrl_abstraction.abstraction.step_routes import plan_steps
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.gripper import Grip
from hrl_abstraction.hardware.servos.emulated.direct import DirectPort, wired_directly
from hrl_abstraction.hardware.servos.emulated.gripper import EmulatedGripperServo
from hrl_abstraction.hardware.servos.emulated.servos import STEP
from hrl_abstraction.hardware.servos.fingers import ServoFingers
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.grasping import first_leg, next_leg

TASK = hrl.load_scenario("marrtino_servo_pick")
SERVO = {"interface": "servo", "id": 9, "open": 300, "closed": 700}
CONTROLLER = {
    "interface": "ros2_control",
    "name": "finger",
    "topic": "/hand",
    "open": 1,
    "closed": 0,
}


class Bench:
    def __init__(self, folder, hardware="emulated_feetech", **wanted):
        self.setup = setup = load_setup(write_profile(folder, hardware, gripper=SERVO), TASK)
        self.now = 0.0
        self.arms = wired_directly(setup, lambda: self.now)[0]
        self.servo = EmulatedGripperServo(setup, self.arms)
        wire = types.SimpleNamespace(hear=lambda data: self.arms.hear(data) + self.servo.hear(data))
        bus = setup.profile.bus.device_maker()(setup, DirectPort(wire), lambda: self.now)
        profile = write_profile(folder, hardware, gripper=SERVO | wanted)
        self.fingers, self.gripper = (
            ServoFingers(bus, load_setup(profile, TASK)),
            self.servo.gripper,
        )

    def go_to_block(self):
        self.arms.arm.data.qpos[:] = plan_steps(TASK, 0, first_leg(TASK))[0].end

    def grip(self, closes, **options):
        grip = Grip(
            self.fingers, self.setup.profile.gripper, closes, clock=lambda: self.now, **options
        )
        while not grip.update():
            self.servo.step()
            self.now += STEP


# The address of the bound on the effort, and half of its top, from each maker's manual.
@pytest.mark.parametrize(
    ("hardware", "address", "half"),
    [
        ("emulated_feetech", 48, 500),
        ("emulated_dynamixel", 34, 512),
        ("emulated_dynamixel_x", 100, 442),
    ],
)
def test_it_stalls_on_the_block_with_half_its_strength_and_lets_go(
    hardware, address, half, tmp_path
):
    bench = Bench(tmp_path, hardware)
    bench.go_to_block()
    model = bench.arms.arm.model
    bare = model.body_mass.sum()
    bench.grip(closes=True)
    assert bench.gripper.held.name == "block"
    bench.arms.arm.data.qpos[1] -= 0.02
    bench.servo.step()
    assert model.body_mass.sum() - bare == pytest.approx(0.02)
    assert int.from_bytes(bench.servo.tables[9][address : address + 2], "little") == half
    bench.grip(closes=False)
    assert (bench.gripper.held, bench.gripper.position) == (None, 300)
    assert model.body_mass.sum() == pytest.approx(bare)
    assert not bench.arms.goals_heard


def test_a_grasp_of_nothing_is_a_fault(tmp_path):
    with pytest.raises(DeviceError, match="closed on nothing"):
        Bench(tmp_path).grip(closes=True)


def test_jammed_or_silent_fingers_time_out(tmp_path):
    bench = Bench(tmp_path)
    bench.gripper.is_jammed = True
    with pytest.raises(DeviceError, match="did not close in 5 s"):
        bench.grip(closes=True)
    bench.servo.noise = lambda data: b""
    with pytest.raises(DeviceError, match="gave no position in 5 s"):
        bench.grip(closes=False)


def test_what_an_earlier_run_left_in_the_hand_is_not_dropped(tmp_path):
    bench = Bench(tmp_path)
    bench.go_to_block()
    bench.grip(closes=True)
    with pytest.raises(DeviceError, match="may drop something"):
        bench.grip(closes=False, must_be_empty=True)
    assert bench.gripper.goal == SERVO["closed"]


@pytest.mark.parametrize(
    ("wanted", "message"), [({"id": 8}, "servo 8 does not answer"), ({"open": 5000}, "0 to 4095")]
)
def test_the_preflight_checks_the_servo(wanted, message, tmp_path):
    with pytest.raises(DeviceError, match=message):
        Bench(tmp_path, **wanted)


@pytest.mark.parametrize(
    ("hardware", "gripper", "message"),
    [
        ("emulated_feetech", None, "gripper: missing"),
        ("emulated_feetech", SERVO | {"id": 2}, "2 is a joint of the arm"),
        ("emulated_feetech", SERVO | {"max_effort": 50}, "for 50% write 0.5"),
        ("emulated_feetech", CONTROLLER, "give servo"),
        ("emulated_position", SERVO, "give that of its controller"),
        ("emulated_position", CONTROLLER | {"interface": "gripper_command"}, "max_effort: missing"),
        ("emulated_replay", CONTROLLER, "cannot run steps"),
    ],
)
def test_a_profile_that_cannot_grip_is_refused(hardware, gripper, message, tmp_path):
    with pytest.raises(hrl.InputError, match=message):
        load_setup(write_profile(tmp_path, hardware, gripper=gripper), TASK)


def test_a_rehearsal_has_none_of_the_real_grippers_topics(tmp_path):
    gripper = CONTROLLER | {"states_topic": "/hand/joint_states"}
    profile = write_profile(tmp_path, "emulated_position", gripper=gripper, emulated=False)
    rehearsed = load_setup(f"emulated:{profile}", TASK).profile.gripper
    assert (rehearsed.topic, rehearsed.states_topic) == (
        "/emulated/hand",
        "/emulated/hand/joint_states",
    )


def test_the_guard_lets_an_effort_arm_set_a_can_down_and_holds_it_there(tmp_path):
    task = hrl.load_scenario("arm7_pick")
    limits = zip(
        task.robot.joint_names, task.robot.speed_limit, task.robot.effort_limit, strict=True
    )
    joints = [
        {
            "joint": name,
            "name": name,
            "sign": 1,
            "offset": 0,
            "max_speed": float(speed),
            "max_effort": float(effort),
        }
        for name, speed, effort in limits
    ]
    changes = {
        "joints": joints,
        "gripper": CONTROLLER,
        "margin": 0.005,
        "driver_adds_gravity": True,
    }
    bench = guard_bench.Bench(write_profile(tmp_path, "emulated_effort", **changes), task)
    controller = hrl.StepController(FOLLOWER, task)
    bench.run(3.0, lambda positions, speeds: controller(positions, speeds)[0])
    loaded = next_leg(task, 0, first_leg(task), bench.pose, margin=0.005)
    bench.arm.carry(loaded.robot.holding.mass)
    bench.guard.helm.change_load(replace(bench.setup, scenario=loaded))
    bench.guard.collider = loaded.collider
    controller.proceed()
    bench.run(4.0, lambda positions, speeds: controller(positions, speeds)[0])
    assert controller.waiting_at is task.task[1], bench.guard.reason
    bench.guard.hold()
    before = task.tips(bench.pose[None])
    bench.run(1.0)
    assert task.tips(bench.pose[None]) == pytest.approx(before, abs=2e-3)
    assert not (bench.guard.reason or bench.arm.has_touched)
