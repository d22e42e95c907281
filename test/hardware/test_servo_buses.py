"""Each maker's SDK and its stand-in servos, in simulated time. Packets are from the manuals."""

import dataclasses
import json
import re
import struct
import types

import numpy as np
import pytest
from guard_bench import write_profile

from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.errors import InputError
from hrl_abstraction.files import locate
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.servos import feetech
from hrl_abstraction.hardware.servos.emulated.direct import DirectPort, wired_directly
from hrl_abstraction.hardware.servos.emulated.frames import PROTOCOL_2
from hrl_abstraction.hardware.servos.emulated.servos import STEP
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.scenario import load_scenario
from hrl_abstraction.world.trajectory import score, trajectories_of

BUSES = AX, FEETECH, X, CURRENT = [
    f"emulated_{name}" for name in ("dynamixel", "feetech", "dynamixel_x", "dynamixel_current")
]
SCENARIOS = {name: load_scenario(load_hardware(name)[0].scenario) for name in BUSES}
AWAY = np.full(5, -0.3)


class Bench:
    def __init__(self, name, profile=None):
        self.setup, self.now = load_setup(profile or name, SCENARIOS[name]), 0.0
        self.servos, self.device = wired_directly(self.setup, lambda: self.now)
        self.guard = Guard(self.setup, self.device, lambda: self.now)
        self.guard.update()
        self.first = next(iter(self.servos.tables.values()))

    @property
    def pose(self):
        return self.servos.arm.data.qpos.copy()

    def run(self, seconds, is_hung=False):
        for _ in range(round(seconds / STEP)):
            self.servos.step()
            self.now += STEP
            is_hung or self.guard.update()

    def next_state(self):
        for _ in range(100):
            self.run(STEP, is_hung=True)
            if state := self.guard.update():
                return state
        pytest.fail(self.guard.reason)

    def moved_away(self):
        self.guard.move_along(np.array([self.pose, AWAY]))
        self.run(1.5)
        assert self.guard.mode == Mode.HOLDING, self.guard.reason
        return self

    def preflight(self, port=None):
        make = self.setup.profile.bus.device_maker()
        return make(self.setup, port or DirectPort(self.servos), lambda: self.now)


@pytest.mark.parametrize("name", BUSES)
def test_the_follower_goes_round_the_poles(name):
    bench, scenario = Bench(name), SCENARIOS[name]
    follower = FOLLOWER.controller(scenario, FOLLOWER.value_map(scenario))
    states, acted, arm = [bench.next_state()], [], bench.servos.arm
    arm.on_step = lambda: acted.append(arm.exerted)
    for _ in range(scenario.steps):
        bench.guard.command(follower(states[-1].positions[0], states[-1].velocities[0]))
        states.append(bench.next_state())
    [trajectory] = trajectories_of(scenario, states)
    assert score(scenario, trajectory).failure is None
    means = np.array([period.mean(axis=0) for period in np.array_split(acted, scenario.steps)])
    assert np.sqrt(np.mean((trajectory.efforts[:-1] - means) ** 2)) < 0.02 * 1.5  # of the limit
    assert scenario.goal.is_met(scenario.robot, bench.pose[None])[0]
    assert not bench.servos.arm.has_touched


@pytest.mark.parametrize("name", BUSES)
def test_connecting_reading_and_leaving_write_nothing(name):
    bench = Bench(name)
    before = [bytes(table) for table in bench.servos.tables.values()]
    bench.preflight().close()
    bench.run(0.2)
    assert [bytes(table) for table in bench.servos.tables.values()] == before
    assert not bench.servos.column(bench.servos.MAKE.TORQUE).any()
    np.testing.assert_allclose(bench.guard.arm.positions, 0)


@pytest.mark.parametrize(
    ("name", "layout", "address", "expected"),
    [
        (AX, "<2H", 30, [512 - np.degrees(0.3) / 0.293, 3 * 60 / (2 * np.pi) / 0.111]),
        (FEETECH, "<H2xH", 42, [2025 - np.degrees(0.3) / 0.0879, np.degrees(3) / 0.0879]),
        (X, "<2i", 112, [3 * 60 / (2 * np.pi) / 0.229, 2048 - np.degrees(0.3) / 0.0879]),
    ],
)
def test_goals_arrive_as_counts_with_a_speed_limit(name, layout, address, expected):
    bench = Bench(name).moved_away()
    np.testing.assert_allclose(bench.pose, AWAY, atol=0.02)
    np.testing.assert_allclose(struct.unpack_from(layout, bench.first, address), expected, atol=4)


@pytest.mark.parametrize(
    ("name", "question", "questions"),
    [
        (AX, "ffff 01 04 02 2402 d2", 5),
        (FEETECH, "ffff fe 09 82 3802 0102030405 2d", 1),
        (X, "fffffd00 fe 0c00 82 8000 0800 0b0c0d0e0f", 1),
    ],
)
def test_a_reading_takes_one_packet_where_the_protocol_can(name, question, questions):
    bench, wire = Bench(name), []
    bench.servos.noise = lambda data: wire.append(data) or data
    bench.next_state()
    assert wire[0].startswith(bytes.fromhex(question))
    assert len(wire) == questions + 5


def test_the_stand_in_frames_protocol_2_as_the_manual_does():
    read = bytes.fromhex("fffffd00 01 0700 02 8400 0400 1d15")
    assert PROTOCOL_2.requests(b"\xff" + read + read[:9]) == ([read[4:5] + read[7:12]], read[:9])
    answer = PROTOCOL_2.answer(1, 0, bytes.fromhex("a6000000"))
    assert answer == bytes.fromhex("fffffd00 01 0800 55 00 a6000000 8cc0")


def test_a_negative_speed_and_a_header_within_the_data_are_read_right():
    bench, wire = Bench(X), []
    bench.servos.arm = types.SimpleNamespace(readings=[0x7FD] * 5, speed_readings=[-15.6] * 5)
    bench.servos.noise = lambda data: wire.append(data) or data
    bench.now += 1
    reading = bench.device.read()
    assert bytes.fromhex("fffffdfd") in wire[1]  # a speed of -1, and then the position 0x7fd
    assert (reading.positions[0], reading.velocities[0]) == pytest.approx((-0.0046, -0.024), 0.01)


@pytest.mark.parametrize("name", BUSES)
def test_a_damaged_packet_is_asked_for_again_and_a_dead_bus_stops_the_arm(name):
    bench, packets = Bench(name), iter(range(10**6))
    bench.servos.noise = lambda data: data[:-1] + bytes([data[-1] ^ (next(packets) % 13 == 0)])
    bench.moved_away()
    np.testing.assert_allclose(bench.pose, AWAY, atol=0.02)
    bench.servos.noise = lambda data: data[::-1]
    bench.run(bench.setup.timeout + STEP)
    assert bench.guard.reason.startswith("no joint state for")


@pytest.mark.parametrize(("name", "error"), [(AX, 4), (FEETECH, 4), (X, 128)])
def test_a_servos_alarm_stops_the_arm_and_fails_the_preflight(name, error):
    bench = Bench(name).moved_away()
    servo = next(iter(bench.servos.tables))
    bench.servos.alarms[servo], bench.first[70] = error, 4
    bench.run(0.1)
    assert bench.guard.reason == f"servo {servo} reports that it is overheated"
    with pytest.raises(DeviceError, match="reports that it is overheated; put that right"):
        bench.preflight()


@pytest.mark.parametrize(
    ("name", "address", "data", "message"),
    [
        (AX, 0, "1d00", "is model 29; dynamixel drives AX-12A"),
        (AX, 6, "0000 0000", "is in wheel mode"),
        (AX, 6, "9001 5802", "takes goals of 400 to 600"),
        (AX, 34, "0000", "has a torque limit of 0"),
        (FEETECH, 33, "01", "is in mode 1"),
        (FEETECH, 31, "0508", "[-5, 758, 3292], and the calibration has [-1470, 758, 3292]"),
        (X, 11, "04", "is in operating mode 4; set it to 3"),
        (X, 10, "04", "has a time-based profile"),
        (X, 20, "00f8ffff", "has a homing offset of -2048"),
        (X, 48, "00090000", "takes goals of 0 to 2304"),
        (CURRENT, 0, "2404", "is an XL430-W250, which has no current mode"),
        (CURRENT, 10, "01", "is in reverse mode"),
        (CURRENT, 38, "6400", "gives 0.215 N m at its current limit"),
    ],
)
def test_the_preflight_names_a_servo_that_is_set_wrongly(name, address, data, message):
    bench, data = Bench(name), bytes.fromhex(data)
    bench.first[address : address + len(data)] = data
    with pytest.raises(DeviceError, match=rf"joints\[0\].id: servo \d+ .*{re.escape(message)}"):
        bench.preflight()


def test_the_preflight_names_a_missing_servo():
    bench = Bench(FEETECH)
    bench.servos.tables = {{4: 14}.get(i, i): table for i, table in bench.servos.tables.items()}
    with pytest.raises(DeviceError, match=r"joints\[3\].id: servo 4 does not.* 1, 2, 3, 5, 14\)"):
        bench.preflight()


@pytest.mark.parametrize(
    ("name", "latency", "baud_rate", "message"),
    [
        (AX, 0.016, 1_000_000, "port: reading the servos takes 81 ms.*echo 1 .*latency_timer"),
        (AX, 0.001, 1_000_000, None),
        (FEETECH, 0.016, 1_000_000, None),
        (X, 0.016, 1_000_000, None),
        (X, 0.001, 57_600, None),
        (CURRENT, 0.001, 57_600, "baud_rate: reading the servos takes 21 ms.*a higher rate"),
        (CURRENT, 0.016, 1_000_000, "takes 17 ms, over half of the control_period of 20 ms"),
    ],
)
def test_the_preflight_times_the_bus(name, latency, baud_rate, message, tmp_path):
    bench = Bench(name, write_profile(tmp_path, name, baud_rate=baud_rate))

    class Adapter(DirectPort):
        def writePort(self, packet):  # noqa: N802
            before, sent = self.traffic, super().writePort(packet)
            bench.now += latency + 10 * (self.traffic - before) / baud_rate
            return sent

    if message is None:
        assert latency < bench.preflight(Adapter(bench.servos)).reading_seconds < 0.025
    else:
        with pytest.raises(DeviceError, match=message):
            bench.preflight(Adapter(bench.servos))


def test_the_bus_watchdog_stops_a_silent_bridges_arm_which_can_then_go_on():
    bench = Bench(X).moved_away()
    bench.run(0.2, is_hung=True)
    assert bench.first[98] == 0xFF
    bench.run(0.1)
    assert "was stopped by its bus watchdog" in bench.guard.reason
    assert bench.guard.clear()
    bench.guard.move_along(np.array([bench.pose, 0 * AWAY]))
    bench.run(1.5)
    np.testing.assert_allclose(bench.pose, 0, atol=0.02)
    assert bench.first[98] == 8  # 0.15 s, in steps of 20 ms


def test_a_servo_that_restarts_stops_the_arm_and_is_taken_up_again():
    bench = Bench(CURRENT).moved_away()
    bench.servos.noise = lambda data: b""
    bench.first[64] = bench.first[98] = 0
    bench.run(0.06)
    bench.servos.noise = lambda data: data
    bench.run(0.1)
    assert bench.guard.reason.startswith("servo 11 has restarted")
    assert bench.first[64] == 1


@pytest.mark.parametrize("name", [X, CURRENT])
def test_x_servos_are_left_holding_the_arm_and_ready_for_another_program(name):
    bench = Bench(name).moved_away()
    assert bench.first[11] == (0 if name == CURRENT else 3)
    bench.device.close()
    bench.run(2, is_hung=True)
    np.testing.assert_allclose(bench.pose, AWAY, atol=0.04)
    assert (bench.first[11], bench.first[64], bench.first[98]) == (
        5 if name == CURRENT else 3,
        1,
        0,
    )
    bench.preflight()


@pytest.mark.parametrize("lost", [None, *range(1, 30, 4)])
def test_servos_that_catch_a_moving_arm_keep_its_effort_limit(lost):
    bench, questions, efforts = Bench(CURRENT), iter(range(10**6)), []
    bench.device.write(np.zeros(5))
    arm = bench.servos.arm
    arm.data.qvel[:], arm.on_step = 2.9, lambda: efforts.append(arm.command)
    bench.servos.noise = lambda data: b"" if data[7] != 0x55 and next(questions) == lost else data
    bench.device.hold()
    bench.run(0.3, is_hung=True)
    assert 1.49 < np.abs(efforts).max() <= 1.5


def test_a_broken_cable_does_not_keep_the_servos_before_it_from_holding():
    bench = Bench(CURRENT).moved_away()
    bench.servos.noise = lambda data: b"" if data[4] in (14, 15) else data
    bench.device.close()
    assert bench.servos.column(bench.servos.MAKE.MODE).tolist() == [5, 5, 5, 0, 0]
    assert bench.servos.column(bench.servos.MAKE.TORQUE).all()


@pytest.mark.parametrize("lost", range(1, 14, 2))
def test_a_lost_packet_never_lets_a_change_of_mode_give_full_current(lost):
    bench, questions, strongest = Bench(CURRENT), iter(range(10**6)), []

    def lose_one(data):
        strongest.append(bench.first[64] * abs(struct.unpack_from("<h", bench.first, 102)[0]))
        return b"" if data[7] != 0x55 and next(questions) in (lost, lost + 1) else data

    bench.servos.noise = lose_one
    bench.device.write(np.full(5, 0.8 * 0.00269 * 10))
    assert max(strongest) == 10


def calibrated_setup(folder, each_joint=None, encoding="utf-8", **entries):
    filed = json.loads(locate("emulated_feetech", "config/hardware", ".json").read_text())
    for name, changes in entries.items():
        filed[name] |= changes
    (folder / "mine.json").write_text(json.dumps(filed, indent=4), encoding, newline="\r\n")
    profile = write_profile(folder, FEETECH, each_joint, calibration="mine.json")
    return load_setup(profile, SCENARIOS[FEETECH])


def test_a_calibration_gives_lerobots_angles_and_narrows_the_limits(tmp_path):
    setup = calibrated_setup(tmp_path, encoding="utf-8-sig", joint1={"id": 9, "drive_mode": 1})
    assert setup.profile.addresses == [1, 9, 3, 4, 5]
    lerobots = (2500 - (1030 + 3020) / 2) * 2 * np.pi / 4095
    assert setup.positions_from(np.full(5, 2500))[1] == pytest.approx(lerobots, abs=1e-3)
    assert setup.upper[:2] == pytest.approx([np.pi / 2 - 0.02, 995 * np.pi / 2048 - 0.02])
    assert calibrated_setup(tmp_path, {"offset": 2000}).offset[1] == 2000


@pytest.mark.parametrize(
    ("each_joint", "entries", "message"),
    [
        ({"name": "jiont0"}, {}, "joints[0].name: mine.json has no 'jiont0'"),
        ({}, {"joint1": {"id": 1}}, "joints[1].id: give each joint one of its own"),
        ({}, {"joint1": {"range_max": 1030}}, "mine.json: joint1: range_max: is not above"),
        ({}, {"joint2": {"range_min": None}}, "mine.json: joint2: range_min: missing"),
    ],
)
def test_a_fault_in_a_calibration_is_named(each_joint, entries, message, tmp_path):
    with pytest.raises(InputError, match=re.escape(message)):
        calibrated_setup(tmp_path, each_joint, **entries)


def test_a_missing_or_clashing_sdk_names_what_to_install(monkeypatch):
    setup = load_setup(FEETECH, SCENARIOS[FEETECH])
    with pytest.raises(InputError, match="run `pip install ftservo-python-sdk`"):
        dataclasses.replace(setup.profile.bus, sdk=("absent", "ftservo-python-sdk")).device_maker()
    monkeypatch.setattr(feetech, "scservo_sdk", types.ModuleType("scservo_sdk"))
    with pytest.raises(InputError, match="is LeRobot's feetech-servo-sdk"):
        wired_directly(setup, float)
