"""The kinds of furniture, each drawn round a can that the hand must get to.

Lengths are in spans, a span being about the hand's width. The origin is under the can, on the
board that bears it; x points away from the arm and z up.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hrl_abstraction.world.quantities import Rpy

Triple = tuple[float, float, float]
Range = tuple[float, float]

CAN_RADIUS, CAN_HEIGHT = 0.15, 0.7
_GRIP_HEIGHT = 0.5  # on a standing can: high enough for a wrist to clear the board
_BOARD = 0.1  # thick
_QUARTER_TURN = np.pi / 2


@dataclass(frozen=True)
class Part:
    """A box, or a cylinder along its own z, with its full extent along its own axes."""

    name: str
    shape: str
    centre: Triple
    size: Triple
    rpy: Rpy = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Furniture:
    """Its parts, and how the can is grasped.

    Attributes:
        grip: The point of the can's axis that the hand goes for.
        hand: The turn of a hand that points along x, with its fingers apart along y.
    """

    parts: list[Part]
    grip: Triple
    hand: Rpy


@dataclass(frozen=True)
class Kind:
    """One kind, and where its can is put, as shares of the arm's reach.

    Attributes:
        draw: Takes the spans from its origin down to the ground.
        distance: From the base.
        height: Above the middle of the arm's workspace.
    """

    draw: Callable[[Generator, float], Furniture]
    distance: Range
    height: Range


def _shelf(rng: Generator, drop: float) -> Furniture:
    """The can stands deep between two boards, with other cans in front of it on either side."""
    front, left, right, headroom = rng.uniform((0.6, 1.0, 1.0, 1.1), (1.1, 2.0, 2.0, 1.5))
    x, y, z = (-front, 0.5), (-right, left), (-drop, 2 * headroom + _BOARD)
    parts = [
        _block("shelf", x, y, (-_BOARD, 0)),
        _block("upper shelf", x, y, (headroom, headroom + _BOARD)),
        _block("top", x, y, (z[1] - _BOARD, z[1])),
        *_walls(x, y, z),
        _standing("can", 0, 0),
        _standing("left can", rng.uniform(0.2 - front, -0.2), rng.uniform(0.6, 0.8)),
        _standing("right can", rng.uniform(0.2 - front, -0.2), -rng.uniform(0.6, 0.8)),
    ]
    return Furniture(parts, (0, 0, _GRIP_HEIGHT), (0, 0, rng.uniform(-0.3, 0.3)))


def _table(rng: Generator, drop: float) -> Furniture:
    """The can stands in a ring of taller things, and is grasped through the ring's one gap."""
    heading, half, leg = rng.uniform(-1.2, 1.2), 1.5, 0.2
    parts = [_block("table", (-half, half), (-half, half), (-_BOARD, 0)), _standing("can", 0, 0)]
    for number, (x, y) in enumerate((half - leg) * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])):
        size = leg, leg, drop - _BOARD
        parts.append(Part(f"leg {number + 1}", "box", (x, y, -(drop + _BOARD) / 2), size))
    for number, bearing in enumerate(heading + np.linspace(-2.3, 2.3, 6)):
        away, height, yaw = rng.uniform((0.8, 0.8, -1.5), (1.2, 1.6, 1.5))
        x, y, size = away * np.cos(bearing), away * np.sin(bearing), (0.25, 0.55, height)
        carton = Part(f"carton {number // 2 + 1}", "box", (x, y, height / 2), size, (0, 0, yaw))
        parts.append(carton if number % 2 else _standing(f"bottle {number // 2 + 1}", x, y, height))
    return Furniture(parts, (0, 0, _GRIP_HEIGHT), (0, rng.uniform(0, 0.3), heading))


def _bin(rng: Generator, drop: float) -> Furniture:
    """The can lies on the bottom, under a lid that is hinged at the back and half open."""
    front, back, left, right, depth = rng.uniform((0.6, 0.8, 0.6, 0.6, 0.9), (1, 1.2, 1, 1, 1.4))
    x, y, z = (-front, back), (-right, left), (-_BOARD, depth)
    length, opening, yaw = front + back, rng.uniform(1.0, 1.4), rng.uniform(-1.5, 1.5)
    hinge = np.array([back, (left - right) / 2, depth])
    middle = hinge + length / 2 * np.array([-np.cos(opening), 0, np.sin(opening)])
    parts = [
        _block("bottom", x, y, (-drop, 0)),
        _block("front wall", (-front - _BOARD, -front), y, z),
        *_walls(x, y, z),
        Part("lid", "box", tuple(middle), (length, left + right, _BOARD), (0, opening, 0)),
        _lying_can(yaw),
    ]
    return Furniture(parts, (0, 0, CAN_RADIUS), (0, _QUARTER_TURN, yaw))


def _cage(rng: Generator, drop: float) -> Furniture:
    """The arm goes in between two bars, and then down to the can that lies behind the lower."""
    front, left, right, sill, gap = rng.uniform((0.9, 1.1, 1.1, 1, 1.2), (1.4, 1.7, 1.7, 1.4, 1.5))
    x, y, z = (-front, 1.2), (-right, left), (-_BOARD, sill + gap + 0.5)
    yaw = rng.uniform(-0.5, 0.5)
    parts = [
        _block("bottom", x, y, (-drop, 0)),
        _block("roof", x, y, (z[1], z[1] + _BOARD)),
        *_walls(x, y, z),
        _lying_can(yaw),
    ]
    for name, height in {
        "bottom bar": sill / 2,
        "lower bar": sill,
        "upper bar": sill + gap,
    }.items():
        centre, size = (-front, (left - right) / 2, height), (_BOARD, _BOARD, left + right)
        parts.append(Part(name, "cylinder", centre, size, (_QUARTER_TURN, 0, 0)))
    return Furniture(parts, (0, 0, CAN_RADIUS), (0, _QUARTER_TURN, yaw))


KINDS = {
    "shelf": Kind(_shelf, distance=(0.7, 0.9), height=(-0.2, 0.25)),
    "table": Kind(_table, distance=(0.65, 0.85), height=(-0.25, 0.0)),
    "bin": Kind(_bin, distance=(0.5, 0.7), height=(-0.35, -0.15)),
    "cage": Kind(_cage, distance=(0.6, 0.75), height=(-0.3, -0.05)),
}


def _block(name: str, *extents: Range) -> Part:
    low, high = np.transpose(extents)
    return Part(name, "box", tuple((low + high) / 2), tuple(high - low))


def _walls(x: Range, y: Range, z: Range) -> list[Part]:
    """Round three sides of a space."""
    return [
        _block("left wall", x, (y[1], y[1] + _BOARD), z),
        _block("right wall", x, (y[0] - _BOARD, y[0]), z),
        _block("back wall", (x[1], x[1] + _BOARD), y, z),
    ]


def _standing(name: str, x: float, y: float, height: float = CAN_HEIGHT) -> Part:
    return Part(name, "cylinder", (x, y, height / 2), (2 * CAN_RADIUS, 2 * CAN_RADIUS, height))


def _lying_can(yaw: float) -> Part:
    size = 2 * CAN_RADIUS, 2 * CAN_RADIUS, CAN_HEIGHT
    return Part("can", "cylinder", (0, 0, CAN_RADIUS), size, (0, _QUARTER_TURN, yaw))
