"""Arms of random build, and what Pinocchio and Coal say of an arm among obstacles."""

from functools import cached_property
from itertools import pairwise
from xml.etree import ElementTree

import coal
import numpy as np
import pinocchio
import trimesh
from convex_solids import coal_triangle

from hrl_abstraction.world.obstacles import Obstacle
from hrl_abstraction.world.robot import load_robot

LINK = """
<joint name="joint{n}" type="{kind}">
  <parent link="link{parent}"/><child link="link{n}"/>{joint_origin}<axis xyz="{axis}"/>
  <limit lower="-{limit}" upper="{limit}" effort="100" velocity="9"/>{mimic}
</joint>
<link name="link{n}">
  <inertial>
    <mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
  </inertial>
  <collision>{shape_origin}<geometry>{shape}</geometry></collision>
</link>"""
MIMIC = '<mimic joint="joint{}" multiplier="{}" offset="{}"/>'
ROBOT = """<robot name="odd"><link name="link0"/>{links}<link name="tip"/>
<joint name="mount" type="fixed"><parent link="link{last}"/><child link="tip"/>{origin}</joint>
</robot>"""


COUPLED = {  # by joint: the link that it is on, its leader, multiplier and offset
    3: (2, 2, -0.5, 0.2),
    7: (1, 2, 0.8, -0.3),
    8: (7, 4, 0.06, 0.05),
    9: (0, 5, -0.9, 0.0),
}


def random_arm(folder, joints, seed=0, girth=0.05):
    """A hinge for each R and a slider for each P, all askew. The links' shapes take turns.

    In lower case, it is a mimic joint as `COUPLED` has it.
    """
    rng, links = np.random.default_rng(seed), []

    def words(numbers):
        return " ".join(map(str, numbers))

    def origin(metres):
        xyz, rpy = rng.uniform(-metres, metres, 3), rng.uniform(-3, 3, 3)
        return f'<origin xyz="{words(xyz)}" rpy="{words(rpy)}"/>'

    cloud = trimesh.PointCloud(rng.uniform(-girth, girth, (20, 3)) + girth)
    cloud.convex_hull.export(folder / "mesh0.stl")
    for index, letter in enumerate(joints):
        size, axis = rng.uniform(0.3, 1, 3) * [girth, girth, 0.3], rng.normal(size=3)
        shapes = (
            f'<box size="{words(size)}"/>',
            f'<cylinder radius="{size[0]}" length="{size[2]}"/>',
            f'<sphere radius="{size[0]}"/>',
        )
        parent, *mimic = COUPLED[index + 1] if letter.islower() else [index]
        links.append(
            LINK.format(
                n=index + 1,
                parent=parent,
                mimic=MIMIC.format(*mimic) if mimic else "",
                kind={"R": "revolute", "P": "prismatic"}[letter.upper()],
                limit={"R": 3.1, "P": 0.3}[letter.upper()],
                joint_origin=origin(0.2),
                axis=words(axis / np.linalg.norm(axis)),
                shape_origin=origin(0.1),
                shape='<mesh filename="mesh0.stl"/>' if index == 3 else shapes[index % 3],
            )
        )
    urdf = ROBOT.format(links="".join(links), last=len(joints.rstrip("rp")), origin=origin(0.1))
    (folder / "odd.urdf").write_text(urdf)
    (folder / "odd.yaml").write_text("urdf: odd.urdf\ntip: tip\nfloor: false\n")
    return load_robot(folder / "odd.yaml")


def clutter(rng, count=6):
    """Boxes, cylinders and spheres at any angle, within an arm's reach."""
    obstacles = []
    for index in range(count):
        size = rng.uniform(0.02, 0.25, 3)
        keys = (
            {"shape": "box", "size": size},
            {"shape": "cylinder", "radius": size[0] / 3, "height": size[1]},
            {"shape": "sphere", "radius": size[0] / 3},
        )[index % 3]
        position, rpy = rng.uniform(-0.6, 0.6, 3), rng.uniform(-3, 3, 3)
        obstacles.append(Obstacle(position=position, rpy=rpy, **keys))
    return obstacles


def mesh_obstacle(folder, mesh, **keys):
    mesh.export(folder / "obstacle.stl")
    return Obstacle(shape="mesh", file=folder / "obstacle.stl", **keys)


def cloud_obstacle(folder, points, radius, **keys):
    np.save(folder / "cloud.npy", points)
    return Obstacle(shape="points", file=folder / "cloud.npy", radius=radius, **keys)


def open_box(size):
    """A mesh about the origin, with no top and walls of no thickness."""
    mesh = trimesh.creation.box(size)
    mesh.update_faces(mesh.face_normals[:, 2] < 0.5)
    return mesh


def densely(path, step):
    """Poses along (corners, joints), no joint moving more than `step` between two."""
    legs = pairwise(path)
    return np.vstack([np.linspace(a, b, 2 + int(np.abs(b - a).max() / step)) for a, b in legs])


class Reference:
    """It reads the URDF itself, and tries every triangle and point of an obstacle in turn."""

    def __init__(self, robot, obstacles=()):
        self.model = model = pinocchio.buildModelFromXML(robot.urdf)
        self.names, self.joints = (
            robot.joint_names,
            ElementTree.fromstring(robot.urdf).findall("joint"),
        )
        self.data, self.tip = model.createData(), model.getFrameId(robot.profile.tip)
        self.shapes = shapes = pinocchio.buildGeomFromUrdfString(
            model, robot.urdf, pinocchio.COLLISION, package_dirs=[str(robot.path.parent)]
        )
        joints = [shape.parentJoint for shape in shapes.geometryObjects]
        for shape in shapes.geometryObjects:
            if isinstance(shape.geometry, coal.BVHModelBase):
                shape.geometry.buildConvexRepresentation(False)
                shape.geometry = shape.geometry.convex
        for later, earlier in np.argwhere(np.subtract.outer(joints, joints) > 0).tolist():
            if model.parents[joints[later]] != joints[earlier]:
                shapes.addCollisionPair(pinocchio.CollisionPair(earlier, later))
        self.link_pairs = len(shapes.collisionPairs)
        floor = [Obstacle(shape="box", position=(0, 0, -0.5), size=(5, 5, 1))] * robot.profile.floor
        for obstacle in (*obstacles, *floor):
            for geometry, offset in _for_coal(obstacle):
                pose = pinocchio.SE3(
                    obstacle.rotation, obstacle.centre + obstacle.rotation @ offset
                )
                added = shapes.addGeometryObject(pinocchio.GeometryObject("", 0, pose, geometry))
                for link in np.flatnonzero(joints).tolist():
                    shapes.addCollisionPair(pinocchio.CollisionPair(link, added))
        self.results = shapes.createData()
        for request in self.results.distanceRequests:
            request.gjk_tolerance = 1e-9

    @cached_property
    def ties(self):
        """Pinocchio's joints are at `matrix @ pose + offsets`."""
        matrix, offsets = np.zeros((self.model.nq, len(self.names))), np.zeros(self.model.nq)
        for joint in self.joints:
            if joint.get("type") != "fixed":
                row = self.model.getJointId(joint.get("name")) - 1
                mimic = next(joint.iter("mimic"), {"joint": joint.get("name")})
                matrix[row, self.names.index(mimic.get("joint"))] = mimic.get("multiplier", 1)
                offsets[row] = mimic.get("offset", 0)
        return matrix, offsets

    def all_joints(self, pose):
        return self.ties[0] @ pose + self.ties[1]

    def efforts(self, pose, speeds, accelerations):
        """For the rigid bodies alone."""
        matrix = self.ties[0]
        motion = self.all_joints(pose), matrix @ speeds, matrix @ accelerations
        return pinocchio.rnea(self.model, self.data, *motion) @ matrix

    def tip_pose(self, pose):
        pinocchio.framesForwardKinematics(self.model, self.data, self.all_joints(pose))
        return self.data.oMf[self.tip].copy()

    def distances(self, poses):
        """(n, 2) metres between links, and from a link to the scene."""
        rows = []
        for pose in map(self.all_joints, poses):
            pinocchio.computeDistances(self.model, self.data, self.shapes, self.results, pose)
            metres = [result.min_distance for result in self.results.distanceResults]
            rows.append([part.min(initial=np.inf) for part in np.split(metres, [self.link_pairs])])
        return np.array(rows)

    def touches(self, poses):
        tables = self.model, self.data, self.shapes, self.results
        return any(
            pinocchio.computeCollisions(*tables, self.all_joints(pose), True) for pose in poses
        )


def _for_coal(obstacle):
    solid, origin = obstacle.solid, np.zeros(3)
    match obstacle.shape:
        case "box":
            return [(coal.Box(*solid.size), origin)]
        case "cylinder":
            return [(coal.Cylinder(solid.radius, solid.height), origin)]
        case "sphere":
            return [(coal.Sphere(solid.radius), origin)]
        case "mesh":
            return [(coal_triangle(corners), origin) for corners in solid.file.elements]
    return [(coal.Sphere(solid.radius), point) for point in solid.file.elements]
