"""Servos on a pseudo-terminal, with a bridge in another process."""

import select
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from guard_bench import write_profile

from hrl_abstraction.hardware.device import DeviceError
from hrl_abstraction.hardware.emulated_bus import EmulatedBus
from hrl_abstraction.hardware.profile import load_hardware
from hrl_abstraction.hardware.servos.tables import xseries
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.scenario import load_scenario

BRIDGE = """
import sys, time
import numpy as np
from hrl_abstraction.hardware.guard import Guard
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.world.scenario import load_scenario

setup = load_setup(sys.argv[1], load_scenario("marrtino_current_poles"))
guard = Guard(setup, setup.profile.bus.device_maker()(setup))
guard.on_latch = lambda reason: print(reason, flush=True)
while not guard.update():
    pass
guard.move_along(np.array([guard.arm.positions, np.full(5, -0.3)]))
while True:
    guard.update()
    time.sleep(0.001)
"""


@pytest.mark.parametrize("name", ["emulated_dynamixel", "emulated_feetech", "emulated_dynamixel_x"])
def test_a_rehearsal_leaves_the_profiles_port_alone(name, tmp_path):
    (port := tmp_path / "real").write_text("mine")
    profile = write_profile(tmp_path, name, port="real", emulated=False)
    setup = load_setup(f"emulated:{profile}", load_scenario(load_hardware(name)[0].scenario))
    with pytest.raises(DeviceError, match=r"port: .*No such file.*; start `hrl hardware emulate`"):
        setup.profile.bus.device_maker()(setup)
    with closing(EmulatedBus(setup)):
        assert port.read_text() == "mine"


@pytest.mark.xdist_group("real_time")
def test_an_arm_driven_by_current_is_held_when_the_bridge_hangs_or_is_killed(tmp_path):
    profile = write_profile(tmp_path, "emulated_dynamixel_current", port="bus", timeout=0.5)
    setup = load_setup(profile, load_scenario("marrtino_current_poles"))

    def run_until(mode, is_done=lambda: True):
        deadline = time.monotonic() + 120
        while not (
            (bus.servos.column(xseries.MODE) == mode).all()
            and bus.servos.column(xseries.TORQUE).all()
            and is_done()
        ):
            assert time.monotonic() < deadline
            bus.spin_once()

    with closing(EmulatedBus(setup)) as bus:
        bus.arm.step = lambda: None  # so that no stall of this computer lets it fall
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        bridge = subprocess.Popen([sys.executable, "-c", BRIDGE, profile], **pipes)
        try:
            run_until(xseries.BY_CURRENT)  # its first write is not over: it waits for an answer
            bridge.send_signal(signal.SIGSTOP)
            run_until(xseries.BY_CAPPED_POSITION)
            bridge.send_signal(signal.SIGCONT)
            heard = bus.servos.goals_heard
            run_until(xseries.BY_CURRENT, lambda: bus.servos.goals_heard > heard + 20)
        finally:
            bridge.kill()
        run_until(xseries.BY_CAPPED_POSITION, lambda: select.select([bridge.stderr], [], [], 0)[0])
        np.testing.assert_array_equal(bus.servos.column(xseries.GOAL), bus.arm.readings.round())
        stop, complaints = bridge.communicate()  # the watchdog has ended too
    assert stop
    assert not complaints
