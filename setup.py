"""Metadata lives here because colcon cannot read a [project] table."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "hrl_abstraction"
ROS_WHEELS_EXIST = "sys_platform == 'linux' and platform_machine == 'x86_64'"
EXTRAS = {
    "adapt": "pin>=3.4",
    "bag": "rosbags>=0.11",
    "cluster": "dask[distributed]",
    "dynamixel": "dynamixel-sdk>=4",
    "export": "onnx onnxruntime",
    "feetech": "ftservo-python-sdk>=2.0.1",
    "optimize": "casadi>=3.7",
    "view": "viser>=1.1",
}
ALL = " ".join(EXTRAS.values()).split()  # but [ros], which must not meet an installed ROS 2
ROS_MESSAGES = (
    "diagnostic-msgs",
    "sensor-msgs",
    "std-srvs",
    "trajectory-msgs",
    "visualization-msgs",
)


def shared_files() -> list[tuple[str, list[str]]]:
    """Every file under config/, launch/ and urdf/, bound for the same place in share/."""
    files = sorted(f for top in ("config", "launch", "urdf") for f in Path(top).rglob("*"))
    return [(f"share/{NAME}/{file.parent}", [str(file)]) for file in files if file.is_file()]


setup(
    name=NAME,
    version="0.1.0",
    description="Teach a robot arm to reach a target among obstacles in very few trials",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "experiments/view/page.js"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        # pip ignores install_scripts, and `ros2 launch` looks for nodes in lib/<package>.
        (f"lib/{NAME}", sorted(str(node) for node in Path("nodes").glob("*"))),
        *shared_files(),
    ],
    install_requires=[
        "coacd",
        "filelock",
        "gymnasium>=1.2",
        "lxml>=6",
        "matplotlib>=3.8",
        "mujoco>=4.2",
        "numba>=0.61",
        "numpy",
        "pillow",
        "platformdirs",
        "pycollada",
        "pydantic>=2.7",
        "pypcd4",
        "pyyaml",
        "safetensors",
        "scipy>=1.17",
        "stable-baselines3>=2.7",
        "tensorboard",
        "threadpoolctl",
        "tqdm",
        "trimesh>=4.6",
        "xacrodoc>=2",
    ],
    extras_require={
        "ros": [
            f"ros-rclpy[fastrtps]==9.1.2; {ROS_WHEELS_EXIST}",
            *(f"ros-{name}==5.5.1; {ROS_WHEELS_EXIST}" for name in ROS_MESSAGES),
        ],
        **{name: libraries.split() for name, libraries in EXTRAS.items()},
        "all": ALL,
        "test": [
            *ALL,
            "hypothesis",
            "import-linter",
            "mcap-ros2-support",  # reads bags independently of their writer
            "mypy",
            "playwright",
            "psutil",
            "pytest",
            "pytest-timeout",
            "pytest-xdist",
            "ruff",
            "setuptools>=70.1",  # to install the example plug-in
            "types-PyYAML",
        ],
    },
    entry_points={"console_scripts": [f"hrl = {NAME}.cli.main:main"]},
)
