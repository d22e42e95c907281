"""What a kind of shape, in `shapes/`, must say of itself."""

from abc import abstractmethod

from hrl_abstraction.geometry.pieces import Pieces
from hrl_abstraction.schema import Schema


class Shape(Schema):
    """Its fields are the keys that size it in a scenario."""

    @abstractmethod
    def pieces(self) -> Pieces:
        """What it is made of, in its own frame."""
