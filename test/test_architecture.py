"""The examples in docs/architecture.md run, and what they add is used."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[1] / "docs/architecture.md"
EXAMPLES = {
    heading: code[1]
    for heading, text in re.findall(r"^##+ (.*)\n((?:(?!##).*\n)*)", PAGE.read_text(), re.M)
    if (code := re.search(r"```python\n(.*?)```", text, re.S))
}

# What to run after each example, in a process of its own, since the examples change the tables.
CHECKS = {
    "From `hrl train` to a torque": "assert trajectory.efforts.any()",
    "A shape": """
import dataclasses
import hrl_abstraction as hrl
from hrl_abstraction.world.obstacles import Obstacle

pole = Obstacle(shape="capsule", position=(0.15, 0, 0), radius=0.01, length=0.2)
scenario = dataclasses.replace(hrl.load_scenario("reacher3_trap01"), obstacles=(pole,))
straight, turned_away = scenario.collider.touches(np.array([[[0.0, 0, 0]], [[1.0, 0, 0]]]))
assert straight and not turned_away
""",
    "A goal": """
import hrl_abstraction as hrl

robot = hrl.load_scenario("reacher3_trap01").robot
goal = LineKeys(target_x=0, tolerance=0.01).goal(robot)
poses = np.array([[0, 0, 0], [np.pi / 2, 0, 0], [-np.pi / 2, 0, 0]])
assert goal.is_met(robot, poses).tolist() == [False, True, True]
""",
    "A bus": """
import pathlib, re
import hrl_abstraction as hrl
from hrl_abstraction.files import locate
from hrl_abstraction.hardware.setup import load_setup
from hrl_abstraction.ros.hardware.connect import connect
from hrl_abstraction.ros.runtime import tool_node

text = locate("emulated_dynamixel", "config/hardware").read_text()
for key, value in {"interface": "echo", "unit": "si", "port": "nowhere"}.items():
    text = re.sub(f"(?m)^{key}: .*", f"{key}: {value}", text)
pathlib.Path("arm.yaml").write_text(re.sub("offset: [0-9]+", "offset: 0", text))
setup = load_setup("arm.yaml", hrl.load_scenario("marrtino_servo_poles"))
with tool_node("example") as node, connect(node, setup) as guard:
    assert not guard.is_blind
""",
}


@pytest.mark.parametrize("heading", EXAMPLES | CHECKS)
def test_an_example_works(heading, tmp_path):
    if "ros." in CHECKS[heading]:
        pytest.importorskip("rclpy", reason="no ROS 2 is installed")
    (tmp_path / "example.py").write_text(EXAMPLES[heading] + CHECKS[heading])
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
