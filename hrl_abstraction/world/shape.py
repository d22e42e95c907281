"""What a kind of shape, in `shapes/`, must say of itself, and the files that some are read from."""

import hashlib
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ValidationInfo
from pydantic_core import core_schema

from hrl_abstraction.arrays import Floats
from hrl_abstraction.files import read_bounded
from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.schema import Schema

MAX_ELEMENTS = 1_000_000  # points or triangles in one file
MAX_SHAPE_BYTES = 300_000_000


class Shape(Schema):
    """Its fields are the keys that size it in a scenario."""

    @abstractmethod
    def pieces(self) -> Pieces:
        """What it is made of, in its own frame."""

    def files(self) -> list["ShapeFile"]:
        """Those that a run folder needs a copy of."""
        return [value for _, value in self if isinstance(value, ShapeFile)]


class ShapeFile(ABC):
    """The points or triangles of a file. As a field of a Shape it is read from its path.

    Two with the same numbers are equal and have the same `saved_name`, wherever they came from.

    Attributes:
        elements: (n, 3) points or (n, 3, 3) triangles, rounded to the 32 bits that are saved.
    """

    ELEMENTS: ClassVar[str]
    SAVED_SUFFIX: ClassVar[str]

    def __init__(self, elements: Floats) -> None:
        check_count(len(elements), self.ELEMENTS)
        if not len(elements):
            raise ValueError(f"holds no {self.ELEMENTS}; export it again, or leave it out")
        if not (np.abs(elements) < 1e9).all():
            raise ValueError("holds NaN or numbers beyond 1e9; export it again")
        self.elements = np.asarray(elements, np.float32).astype(float)
        digest = hashlib.sha256(self.elements.tobytes()).hexdigest()[:16]
        self.saved_name = f"scene/{digest}{self.SAVED_SUFFIX}"

    @classmethod
    @abstractmethod
    def read(cls, path: Path) -> Self:
        """Read any of its formats. Raises a ValueError that gives the cure."""

    @abstractmethod
    def content(self) -> bytes:
        """A file that reads as the very same numbers, and needs no other."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ShapeFile) and self.saved_name == other.saved_name

    def __hash__(self) -> int:
        return hash(self.saved_name)

    def __repr__(self) -> str:
        return f"<{len(self.elements):,} {self.ELEMENTS}>"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        as_name = core_schema.plain_serializer_function_ser_schema(lambda file: file.saved_name)
        return core_schema.with_info_plain_validator_function(cls._validate, serialization=as_name)

    @classmethod
    def _validate(cls, given: object, info: ValidationInfo) -> Self:
        if isinstance(given, cls):
            return given
        path = (info.context or Path()) / os.path.expanduser(str(given))
        try:
            return cls.read(path)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def check_count(count: int, elements: str) -> None:
    """Raise a ValueError for more points or triangles than a file may hold."""
    if count > MAX_ELEMENTS:
        raise ValueError(f"holds over {MAX_ELEMENTS:,} {elements}; thin it out or crop it")


def read_shape_file(path: Path) -> bytes:
    """Raises a ValueError unless this is a file that is small enough to read."""
    if not os.path.isfile(path):
        raise ValueError("no such file; give its path from the file that names it")
    return read_bounded(path, MAX_SHAPE_BYTES)
