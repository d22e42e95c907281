"""Arguments that several commands share."""

import argparse
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from hrl_abstraction.options import Options

Commands: TypeAlias = "argparse._SubParsersAction[Command]"


class Command(argparse.ArgumentParser):
    """Declares its arguments only once it is the chosen command, so that `hrl --help` is quick."""

    declare: Callable[[argparse.ArgumentParser], None] | None = None

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.declare:
            self.declare(self)
        return super().parse_known_args(args, namespace)


def add_command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], int],
    declare: Callable[[argparse.ArgumentParser], None] | None = None,
) -> argparse.ArgumentParser:
    """Add a command. `run` and `declare` import what they need when they are called."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(carry_out=run)
    parser.declare = declare
    return parser


def add_options(parser: argparse.ArgumentParser, options: "type[Options]", *names: str) -> None:
    """Add an argument for each field, or each named one. Those not typed are None.

    A field without a default is positional. The class, not the parser, checks the values.
    """
    schema = options.model_json_schema()
    for name in names or schema["properties"]:
        field = schema["properties"][name]
        field |= field.get("anyOf", [{}])[0]  # the other is None
        flag, note = name.replace("_", "-"), field["description"].replace("%", "%%")
        if name in schema.get("required", ()):
            parser.add_argument(name, metavar=name.upper(), help=note)
        elif field["default"] is True:
            parser.add_argument(f"--no-{flag}", dest=name, action="store_false", help=note)
        else:
            note += "" if field["default"] in (None, []) else f" Default: {field['default']}."
            action = "append" if "items" in field else "store"
            kind = _kind_of_value(field.get("items", field))
            parser.add_argument(f"--{flag}", action=action, help=note, **kind)


def _kind_of_value(field: Mapping[str, Any]) -> dict[str, Any]:
    if "enum" in field:
        return {"type": str.lower, "metavar": "{" + ",".join(field["enum"]) + "}"}
    if field["type"] == "integer":
        return {"type": whole_number, "metavar": "N"}
    return {"metavar": field["title"].upper().replace(" ", "_")}


def add_out(parser: argparse.ArgumentParser, resume: str | None = None) -> None:
    """Add `--out`, and `--resume` if its help is given."""
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the run folder (default: a new one in runs/)"
    )
    if resume:
        parser.add_argument("--resume", action="store_true", help=resume)


def whole_number(text: str) -> int:
    """Parse one as people type it: 150000, 150_000 or 1.5e5."""
    if not float(text).is_integer():
        raise argparse.ArgumentTypeError(f"give a whole number, not {text}")
    return int(float(text))


def count(text: str) -> int:
    """Parse a whole number above 0."""
    if whole_number(text) < 1:
        raise argparse.ArgumentTypeError(f"give a whole number above 0, not {text}")
    return whole_number(text)


def positive(text: str) -> float:
    """Parse a finite number above 0."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"give a number above 0, not {text}")
    return float(text)
