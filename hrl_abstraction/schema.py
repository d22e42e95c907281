"""Read users' YAML files into checked, frozen settings."""

import math
import os
import re
from abc import abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args, get_origin

import pydantic
import yaml

from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.files import as_utf8, read_bounded

MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 20
_BYTES_PER_VALUE = 5  # limits a file's values, counted with aliases expanded
_LONE_BACKSLASH = "a backslash starts no character; use / in paths, or 'single quotes'"
_PASTED_SPACES = str.maketrans("\u00a0\u2007\u2009\u202f\u3000", " " * 5, "\u200b")


class Schema(pydantic.BaseModel):
    """Settings that refuse unknown keys, NaN and infinity, and ignore the case of keywords."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    if not TYPE_CHECKING:  # which has a signature from the fields

        def __init__(self, /, **keys):
            try:
                super().__init__(**keys)
            except pydantic.ValidationError as error:
                raise InputError(f"{type(self).__name__}: {_describe(error.errors()[0])}") from None

        __init__.__pydantic_base_init__ = True  # or nested settings would be built through it too

    @classmethod
    def read(cls, path: Path) -> Self:
        """Load a YAML file, or raise an InputError that names the file and the field."""
        return cls.parse(read_yaml(path), source=str(path), folder=path.parent)

    @classmethod
    def parse(cls, fields: object, source: str, folder: Path = Path()) -> Self:
        """Check plain data. Errors name `source`, and files that it names are in `folder`."""
        try:
            return cls.model_validate(fields, context=folder)
        except pydantic.ValidationError as error:
            raise InputError(f"{source}: {_describe(error.errors()[0])}") from None

    def to_yaml(self) -> str:
        """The text that `read` turns back into these settings."""
        fields = self.model_dump(mode="json", exclude_none=True)
        return yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, allow_unicode=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        """The keys that a file may give."""
        return list(cls.model_fields)

    @classmethod
    def _regroup(cls, keys: dict[str, Any], folder: Path | None) -> dict[str, Any]:
        """The fields that these keys fill."""
        return keys

    @pydantic.model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, given: Any, info: pydantic.ValidationInfo) -> Any:
        if isinstance(given, cls):
            return given
        known = cls.known_keys()
        if not isinstance(given, dict):
            raise ValueError(f"expected 'key: value' lines with {', '.join(known)}")
        fields = {}
        for spelling, value in given.items():
            key = str(spelling).lower()
            if key not in known and cls.model_config["extra"] == "forbid":
                raise ValueError(f"unknown key '{spelling}'; {suggest(key, known)}")
            if key in fields:
                raise ValueError(f"'{key}' is given twice; keep one")
            field = cls.model_fields.get(key)
            is_keyword = isinstance(value, str) and field and _has_keywords(field.annotation)
            fields[key] = value.lower() if is_keyword else _as_in_a_file(value)
        filled = {key: value for key, value in fields.items() if value is not None}
        return cls._regroup(filled, info.context)


class SchemaWithPart(Schema):
    """Settings whose field `PART` is of one of several `KINDS`, with its keys among their own."""

    PART: ClassVar[str]
    KINDS: ClassVar[Collection[type[Schema]]]

    @classmethod
    @abstractmethod
    def _kind_of(cls, own_keys: dict[str, Any], part_keys: dict[str, Any]) -> type[Schema]:
        """The part's kind. Raises ValueError if the keys suit none."""

    @classmethod
    def known_keys(cls) -> list[str]:
        parts = dict.fromkeys(key for kind in cls.KINDS for key in kind.model_fields)
        return [key for own in cls.model_fields for key in (parts if own == cls.PART else [own])]

    @classmethod
    def _regroup(cls, keys: dict[str, Any], folder: Path | None) -> dict[str, Any]:
        own = {key: value for key, value in keys.items() if key in cls.model_fields}
        part = {key: value for key, value in keys.items() if key not in own}
        return own | {cls.PART: cls._kind_of(own, part).model_validate(part, context=folder)}

    @pydantic.model_serializer(mode="wrap")
    def _flatten(self, dump: pydantic.SerializerFunctionWrapHandler) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        for key, value in dump(self).items():
            keys |= (value or {}) if key == self.PART else {key: value}
        return keys


def read_yaml(
    path: Path, max_bytes: int = MAX_FILE_BYTES, longest: Mapping[str, int] | None = None
) -> Any:
    """Load YAML with every scalar left as text, for a Schema to convert by the field's type.

    Args:
        longest: By key, the most entries of a list. Reading stops at one more.
    """
    try:
        text = as_utf8(read_bounded(path, max_bytes)).decode().translate(_PASTED_SPACES)
        # `ros2 topic echo` ends a message with the mark that starts another document.
        text = re.sub(r"\n---\s*\Z", "\n", text)
        return _TextLoader(text, max_bytes // _BYTES_PER_VALUE, longest or {}).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        problem = (
            _LONE_BACKSLASH
            if re.match("[^']*(escape|hexdecimal)", str(error.problem))
            else error.problem
        )
        raise InputError(f"{path}: line {line}: {problem}; correct the YAML") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f"{path}: not readable as text; save it as UTF-8") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


class _TextLoader(yaml.composer.Composer, yaml.CSafeLoader):  # type: ignore[misc]
    """Guesses no types, as YAML 1.1 takes `1e-3` for text, `010` for 8 and `no` for false.

    libyaml parses. The nodes are put together here, where they can be counted.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str, max_values: int, longest: Mapping[str, int]) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)
        self._max_values, self._longest = max_values, longest
        self._keys = [""]  # on the way to the node
        self._values = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        before = self._values
        mark, is_alias = event.start_mark, isinstance(event, yaml.AliasEvent)
        if isinstance(index, int) and index == self._longest.get(key := self._keys[-1]):
            raise ValueError(f"{key}: has over {index:,} entries; leave some out")
        self._keys.append(index.value.lower() if isinstance(index, yaml.ScalarNode) else "")
        if len(self._keys) > MAX_NESTING + 1:
            raise yaml.MarkedYAMLError(None, None, f"nested over {MAX_NESTING} deep", mark)
        node = super().compose_node(parent, index)
        if is_alias and id(node) not in self._sizes:
            raise yaml.MarkedYAMLError(None, None, "an alias is inside its own anchor", mark)
        self._keys.pop()
        self._values += self._sizes[id(node)] if is_alias else 1
        if event.anchor and not is_alias:
            self._sizes[id(node)] = self._values - before
        if self._values > self._max_values:
            raise yaml.MarkedYAMLError(None, None, f"over {self._max_values:,} values", mark)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
        ):  # each tag's reader has its own
            tag = node.tag.replace("tag:yaml.org,2002:", "!!")
            problem = f"the tag {tag} does not fit {node.value!r:.40}, and none is needed"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark) from None

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(None, None, "a key must be a word", key.start_mark)
            if key.value in seen:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            seen.add(key.value)
        return node


# As xacro reads them, in makers' tables of limits.
_TextLoader.add_constructor("!degrees", lambda _, node: math.radians(float(node.value)))
_TextLoader.add_constructor("!radians", lambda _, node: float(node.value))


def _as_in_a_file(value: Any) -> Any:
    """Code may give a path where a file has text, and an array where it has a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if getattr(value, "ndim", 2) < 2 else value


def _has_keywords(annotation: Any) -> bool:
    return get_origin(annotation) is Literal or any(map(_has_keywords, get_args(annotation)))


def _describe(fault: Mapping[str, Any]) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    if fault["type"] == "missing":
        problem = "missing; add it"
    elif fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    elif fault["type"] == "too_long":
        problem = f"has too many entries; give {fault['ctx']['max_length']:,} at most"
    elif fault["type"] == "tuple_type":
        problem = f"should be a list such as [1, 2], not {fault['input']!r:.60}"
    else:
        problem = f"{fault['msg'].removeprefix('Input ')}, not {fault['input']!r:.60}"
    return f"{field.removeprefix('.')}: {problem}" if field else problem
