"""A PlanningScene in YAML, as `ros2 topic echo`, MoveIt or MotionBenchMaker writes it."""

from pathlib import Path

from scipy.spatial.transform import RigidTransform

from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.schema import read_yaml
from hrl_abstraction.world.models import fixed_frames
from hrl_abstraction.world.moveit import solids
from hrl_abstraction.world.moveit.messages import PlanningScene
from hrl_abstraction.world.obstacles import MAX_OBSTACLES, Obstacle
from hrl_abstraction.world.robot import Robot

MAX_SCENE_BYTES = 10_000_000  # it may spell meshes out


def read_scene_yaml(path: Path, robot: Robot) -> list[Obstacle]:
    """Its obstacles, which may be in the world's frame or in that of a link that never moves."""
    fields = read_yaml(path, MAX_SCENE_BYTES, {"collision_objects": MAX_OBSTACLES})
    scene = PlanningScene.parse(fields, str(path))
    frames = _frames(scene, robot)
    obstacles: list[Obstacle] = []
    for index, thing in enumerate(scene.world.collision_objects):
        source = f"{path}: world.collision_objects[{index}]"
        frame = thing.header.frame_id.removeprefix("/")
        if frame not in frames:
            cure = suggest(frame, filter(None, frames))
            raise InputError(f"{source}.header.frame_id: '{frame}' is no fixed frame; {cure}")
        for field, (shape, pose) in thing.shapes().items():
            solids.check_room(obstacles, path)
            try:
                keys = shape.shape_keys()
            except ValueError as error:
                raise InputError(f"{source}.{field}: {error}") from None
            obstacles.append(solids.placed(thing.id, keys, frames[frame] * pose, source))
    return obstacles


def _frames(scene: PlanningScene, robot: Robot) -> dict[str, RigidTransform]:
    """By name, the transform from each frame that an object may be in to the robot's root."""
    mount, world = scene.robot_state.multi_dof_joint_state, RigidTransform.identity()
    for root in mount.transforms:
        world = solids.transform(root.translation, root.rotation).inv()
    return {mount.header.frame_id: world} | fixed_frames(robot) | {"": world, "world": world}
