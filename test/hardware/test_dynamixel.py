"""The maker's SDK on a pseudo-terminal, with the emulated AX-12A servos at its other end."""

import struct
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from guard_bench import write_profile

from hrl_abstraction.hardware import ax12
from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.dynamixel import DynamixelBus
from hrl_abstraction.hardware.emulated_bus import EmulatedBus
from hrl_abstraction.hardware.guard import Guard, Mode
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.scenario import load_scenario

SCENARIO = load_scenario("marrtino_servo_poles")


@pytest.fixture
def setup(tmp_path):
    profile = write_profile(tmp_path, "emulated_dynamixel", port="bus", timeout=1)
    return load_setup(profile, SCENARIO)


@pytest.fixture
def servos(setup):
    with closing(EmulatedBus(setup)) as bus:
        ending = threading.Event()

        def serve():
            while not ending.is_set():
                bus.spin_once()

        thread = threading.Thread(target=serve)
        thread.start()
        yield bus
        ending.set()
        thread.join()


@pytest.fixture
def guard(setup, servos):
    """One that holds the arm a little way from the start."""
    with closing(DynamixelBus(setup)) as device:
        guard = Guard(setup, device)
        run_until(guard, lambda: guard.arm)
        guard.move_along(np.array([SCENARIO.start, np.full(5, -0.1)]))
        run_until(guard, lambda: guard.mode != Mode.HOMING)
        assert guard.mode == Mode.HOLDING, guard.reason
        yield guard


def run_until(guard, is_done):
    deadline = time.monotonic() + 30
    while not is_done():
        assert time.monotonic() < deadline, guard.reason
        guard.update()
        time.sleep(0.002)


def test_connecting_and_reading_writes_nothing(setup, servos):
    with closing(DynamixelBus(setup)) as device:
        guard = Guard(setup, device)
        run_until(guard, lambda: guard.arm)
    np.testing.assert_allclose(guard.arm.positions, SCENARIO.start)
    assert not any(table[ax12.TORQUE_ENABLE] for table in servos.tables.values())
    assert servos.goals_heard_at == -np.inf


def test_goals_arrive_as_counts_with_a_speed_limit(guard, servos):
    np.testing.assert_allclose(servos.arm.data.qpos, -0.1, atol=0.02)
    goal, speed = struct.unpack_from("<2H", servos.tables[1], 30)
    assert goal == pytest.approx(512 - np.degrees(0.1) / 0.293, abs=4)
    assert speed == pytest.approx(3 * 60 / (2 * np.pi) / 0.111, abs=1)


def test_a_read_is_the_packet_of_the_manual(guard, servos):
    wire = []
    servos.noise = lambda data: wire.append(data) or data
    run_until(guard, lambda: bytes.fromhex("ffff0104022402d2") in b"".join(wire))
    assert guard.mode == Mode.HOLDING


def test_a_damaged_packet_is_asked_for_again_and_a_dead_bus_stops_the_arm(guard, servos):
    packets = iter(range(10**6))
    servos.noise = lambda data: data[:-1] + bytes([data[-1] ^ (next(packets) % 7 == 0)])
    for _ in range(8):
        run_until(guard, lambda before=guard.arm: guard.arm is not before)
        np.testing.assert_allclose(guard.arm.positions, -0.1, atol=0.03)
    assert guard.mode == Mode.HOLDING
    servos.noise = lambda data: data[::-1]
    run_until(guard, lambda: guard.mode == Mode.STOPPED)
    assert guard.reason == "no joint state for 1 s"
    np.testing.assert_allclose(servos.arm.data.qpos, -0.1, atol=0.03)


def test_a_servos_alarm_stops_the_arm(guard, servos):
    servos.alarms[2] = 4
    run_until(guard, lambda: guard.mode == Mode.STOPPED)
    assert guard.reason == "servo 2 reports that it is overheated"


@pytest.mark.parametrize(
    ("address", "words", "message"),
    [
        (ax12.MODEL_NUMBER, [29], "is model 29"),
        (ax12.ANGLE_LIMITS, [0, 0], "is in wheel mode"),
        (ax12.ANGLE_LIMITS, [400, 600], "takes goals of 400 to 600"),
        (ax12.TORQUE_LIMIT, [0], "has a torque limit of 0"),
    ],
)
def test_the_preflight_names_a_servo_that_is_set_wrongly(address, words, message, setup, servos):
    struct.pack_into(f"<{len(words)}H", servos.tables[3], address, *words)
    with pytest.raises(DeviceError, match=rf"joints\[2\].id: servo 3 {message}"):
        DynamixelBus(setup)


def test_the_preflight_names_a_missing_servo(setup, servos):
    servos.tables = {{4: 14}.get(servo, servo): table for servo, table in servos.tables.items()}
    with pytest.raises(DeviceError, match=r"joints\[3\].id: servo 4 does not answer.*these do"):
        DynamixelBus(setup)


def test_the_preflight_names_a_missing_port(setup):
    with pytest.raises(DeviceError, match=r"port: .*No such file"):
        DynamixelBus(setup)


def test_a_rehearsal_leaves_the_profiles_port_alone(tmp_path):
    (port := tmp_path / "real").write_text("mine")
    profile = write_profile(tmp_path, "emulated_dynamixel", port="real", emulated=False)
    setup = load_setup(f"emulated:{profile}", load_scenario("marrtino_servo_poles"))
    with pytest.raises(DeviceError, match=r"No such file.*; start `hrl hardware emulate`"):
        DynamixelBus(setup)
    with closing(EmulatedBus(setup)):
        assert port.read_text() == "mine"
