"""A live run's episodes as one rosbag2 bag in MCAP, with the topics that RViz shows live."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from std_msgs.msg import String

from hrl_abstraction.experiments.live.episode import Episode, read_episode
from hrl_abstraction.experiments.live.results import episode_folders, holding_journals
from hrl_abstraction.files import new_folder
from hrl_abstraction.ros import markers, messages
from hrl_abstraction.ros.feedback import feedback_message
from hrl_abstraction.ros.goal_topics import topic_for
from hrl_abstraction.world.plant import ArmState
from hrl_abstraction.world.scenario import SAVED_SCENARIO, Scenario, load_scenario

BAG = "bag"


def write_bag(run: Path) -> Path:
    """That of a run which has ended."""
    scenario = load_scenario(run / SAVED_SCENARIO)
    with holding_journals(run), open_bag(run, scenario) as bag:
        for folder in episode_folders(run):
            if episode := read_episode(folder, scenario):
                bag.add(episode)
    return run / BAG


@contextmanager
def open_bag(run: Path, scenario: Scenario) -> Iterator["Bag"]:
    """It appears in the run's folder as it is closed, in place of any earlier one."""
    with new_folder(run / BAG) as partial:
        writer = Writer(partial / BAG, version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer:
            yield Bag(writer, scenario)
        for file in (partial / BAG).iterdir():  # the writer names its file after its folder
            file.rename(partial / file.name)
        (partial / BAG).rmdir()
        shutil.rmtree(run / BAG, ignore_errors=True)


class Bag:
    """Its topics are under /recorded, so that playing it sends no goal to a running arm."""

    def __init__(self, writer: Writer, scenario: Scenario) -> None:
        self._writer, self._types = writer, get_typestore(Stores.ROS2_JAZZY)
        self._robot, self._connections = scenario.robot, dict[str, Any]()

    def add(self, episode: Episode) -> None:
        """Append one."""
        heard = [*self._scenes(episode), *self._states(episode), *self._feedback(episode)]
        for stamp, topic, kind, content in sorted(heard, key=lambda entry: entry[0]):
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(
                    f"/recorded/{topic}", kind, typestore=self._types
                )
            self._writer.write(self._connections[topic], stamp, content)

    def _scenes(self, episode: Episode) -> Iterator[tuple[int, str, str, bytes]]:
        """What stands throughout is written once, since a mesh's marker is large."""
        first, began = episode.scenes[0][1], episode.times[0]
        standing = set.intersection(*({*map(id, it.obstacles)} for _, it in episode.scenes))
        still = [each for each in first.obstacles if id(each) in standing]
        yield _entry(began, "episode", String(data=episode.folder.name))
        yield _entry(began, "robot_description", String(data=self._robot.urdf))
        yield _entry(began, "scene", markers.obstacles_message(still, began))
        before = None
        for row, scene in episode.scenes:
            stamp = episode.times[row]
            if not before or scene.goal is not before.goal:
                topic = topic_for(scene.goal)
                yield _entry(stamp, topic.name, topic.message_of(scene, stamp))
                yield _entry(stamp, "target/view", markers.goal_message(scene, stamp))
            if not before or scene.obstacles is not before.obstacles:
                others = [each for each in scene.obstacles if id(each) not in standing]
                yield _entry(stamp, "scene/changing", markers.obstacles_message(others, stamp))
            before = scene

    def _states(self, episode: Episode) -> Iterator[tuple[int, str, str, bytes]]:
        """An episode's first row is its predecessor's last, and is not written again."""
        motion, scenario = episode.trajectory, episode.scenes[0][1]
        for row in range(not episode.is_first, len(episode.times)):
            here, stamp = slice(row, row + 1), episode.times[row]
            efforts = motion.efforts[row - 1][None]  # a message has those of the step before
            arm = ArmState(
                motion.positions[here], motion.velocities[here], efforts, motion.contacts[here]
            )
            joints, contact = messages.arm_messages(self._robot.joint_names, arm, stamp)
            yield _entry(stamp, "joint_states", joints)
            yield _entry(stamp, "contacts", contact)
            yield _entry(stamp, "arm", markers.arm_marker(scenario, arm.positions[0], stamp))

    def _feedback(self, episode: Episode) -> Iterator[tuple[int, str, str, bytes]]:
        for note in episode.notes:
            if "state" in note:
                said = {key: note[key] for key in note if key not in ("time", "row")}
                yield _entry(note["time"], "feedback", feedback_message(**said))


def _entry(stamp: int, topic: str, message: Any) -> tuple[int, str, str, bytes]:
    package = type(message).__module__.partition(".")[0]
    return stamp, topic, f"{package}/msg/{type(message).__name__}", serialize_message(message)
