"""An option is declared once, as a field with a docstring. Flags and node parameters follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar

from pydantic import ConfigDict, Field
from pydantic_core import CoreSchema, core_schema

from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.schema import Schema

Entry = TypeVar("Entry")
Seed = Annotated[int, Field(ge=0, lt=2**31, description="Fixes all chance.")]
# A title is what stands for the value in a command's help.
Metres = Annotated[float, Field(gt=0, title="METRES")]


class Options(Schema):
    """What a user chooses about one command."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    @classmethod
    def among(cls, typed: Mapping[str, Any]) -> Self:
        """These options, out of all that a user typed (None where nothing)."""
        return cls.parse({key: typed.get(key) for key in cls.model_fields}, "options")


@dataclass(frozen=True, eq=False)
class OneOf:
    """Marks text as a name in a table, which may still grow: `Annotated[str, OneOf(TABLE)]`."""

    table: Mapping[str, object]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: Any) -> Any:
        return handler(schema) | {"enum": list(self.table)}

    def _check(self, name: str) -> str:
        look_up(self.table, name.lower())
        return name.lower()


def look_up(table: Mapping[str, Entry], name: str, field: str | None = None) -> Entry:
    """The named entry, or an InputError with the likely spelling."""
    if name not in table:
        problem = f"'{name}' is unknown; {suggest(name, table)}"
        raise InputError(f"{field}: {problem}" if field else problem)
    return table[name]
