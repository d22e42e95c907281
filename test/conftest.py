import os
import subprocess
import sys
from pathlib import Path

import pytest

# Shared memory only, in a domain of this test process's own: no IP socket is opened.
os.environ |= {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    "FASTDDS_BUILTIN_TRANSPORTS": "SHM",
    "FASTDDS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("shared_memory.xml")),
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
    "ROS_DOMAIN_ID": str(1 + os.getpid() % 100),
    "ROS_PYTHON_CHECK_FIELDS": "1",
    "OMP_NUM_THREADS": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


@pytest.fixture
def hrl(tmp_path):
    """Run the real command in a temporary folder."""

    def run(*arguments, timeout=240):
        command = [sys.executable, "-m", "hrl_abstraction", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=timeout, check=False
        )

    return run


@pytest.fixture(scope="session", autouse=True)
def _keep_arms_state_apart(tmp_path_factory):
    """The user's own arms keep their locks and their stops there."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(autouse=True)
def _bring_back_subnormal_numbers():
    """The dueling learner switches them off for its thread, and Hypothesis draws them."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
