"""Read the part of ROS 2's XML launch format that our files use, and refuse the rest."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from hrl_abstraction.errors import InputError, suggest
from hrl_abstraction.files import share_folder

PACKAGE = "hrl_abstraction"
# Each tag's attributes, and the tags that it may hold.
_GRAMMAR = {
    "launch": ((), ("arg", "node")),
    "arg": (("name", "default", "description"), ("choice",)),
    "choice": (("value",), ()),
    "node": (("pkg", "exec", "name", "namespace", "output", "on_exit", "if", "unless"), ("param",)),
    "param": (("name", "value", "type", "from"), ()),
}
_INNERMOST_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")


@dataclass(frozen=True)
class NodeSpec:
    """One node to start. `is_required` means that the launch ends when it does."""

    executable: str
    name: str
    namespace: str
    parameter_files: tuple[str, ...]
    parameters: dict[str, str]
    is_required: bool


def read_launch_file(path: Path, given: Mapping[str, str]) -> list[NodeSpec]:
    """The nodes that a file starts, with these `name:=value` arguments."""
    try:
        root = ElementTree.parse(path).getroot()
        _check_grammar(root, ("launch",))
        arguments = _arguments(root, given)
        return [_node(node, arguments) for node in root.findall("node") if _is_on(node, arguments)]
    except KeyError as missing:
        raise InputError(f"{path}: {missing} is missing; add it") from None
    except (OSError, ElementTree.ParseError, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def _check_grammar(element: ElementTree.Element, allowed: tuple[str, ...]) -> None:
    if element.tag not in allowed:
        raise InputError(f"<{element.tag}> is not known here to `hrl launch`; use `ros2 launch`")
    attributes, children = _GRAMMAR[element.tag]
    for name in element.attrib.keys() - set(attributes):
        raise InputError(f"<{element.tag} {name}> is not known to `hrl launch`; use `ros2 launch`")
    for child in element:
        _check_grammar(child, children)


def _arguments(root: ElementTree.Element, given: Mapping[str, str]) -> dict[str, str]:
    declared = {argument.attrib["name"]: argument for argument in root.findall("arg")}
    for name in given.keys() - declared.keys():
        raise InputError(f"no argument '{name}'; {suggest(name, declared)}")
    values: dict[str, str] = {}
    for name, argument in declared.items():
        if name not in given and "default" not in argument.attrib:
            raise InputError(f"{name}: has no default; give {name}:=VALUE")
        values[name] = given[name] if name in given else _expand(argument.attrib["default"], values)
        choices = [choice.attrib["value"] for choice in argument]
        if choices and values[name] not in choices:
            raise InputError(f"{name}: is '{values[name]}'; {suggest(values[name], choices)}")
    return values


def _is_on(node: ElementTree.Element, arguments: Mapping[str, str]) -> bool:
    wanted, unwanted = (
        _expand(node.get(*pair), arguments) for pair in (("if", "1"), ("unless", "0"))
    )
    return wanted.lower() in ("true", "1") and unwanted.lower() in ("false", "0")


def _node(node: ElementTree.Element, arguments: Mapping[str, str]) -> NodeSpec:
    fields = {key: _expand(text, arguments) for key, text in node.attrib.items()}
    executable, namespace = fields["exec"], fields.get("namespace", "").strip("/")
    if fields["pkg"] != PACKAGE or not (
        executable.isidentifier() and Path(__file__).with_stem(executable).exists()
    ):
        raise InputError(
            f"{fields['pkg']} {executable} is not a node of {PACKAGE}; use `ros2 launch`"
        )
    if namespace and not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
        raise InputError(f"namespace: is '{namespace}'; use a letter, then letters, digits and _")
    params = [{key: _expand(text, arguments) for key, text in p.attrib.items()} for p in node]
    return NodeSpec(
        executable=executable,
        name=fields.get("name", executable),
        namespace=f"/{namespace}",
        parameter_files=tuple(param["from"] for param in params if "from" in param),
        parameters={param["name"]: param["value"] for param in params if "from" not in param},
        is_required=fields.get("on_exit") == "shutdown",
    )


def _expand(text: str, arguments: Mapping[str, str]) -> str:
    """Substitute from the inside out. Results wait as numbered slots, so that they stay text."""
    results: list[str] = []

    def fill(slotted: str) -> str:
        return re.sub(r"\0(\d+)\0", lambda slot: results[int(slot[1])], slotted)

    def evaluate(match: re.Match[str]) -> str:
        match [fill(word) for word in match[1].split()]:
            case ["var", name]:
                results.append(arguments[name])
            case ["find-pkg-share", package] if package == PACKAGE:
                results.append(str(share_folder()))
            case ["equals", first, second]:
                results.append(str(first == second))
            case _:
                raise InputError(
                    f"{fill(match[0])} is not known to `hrl launch`; use `ros2 launch`"
                )
        return f"\0{len(results) - 1}\0"

    while _INNERMOST_SUBSTITUTION.search(text):
        text = _INNERMOST_SUBSTITUTION.sub(evaluate, text)
    return fill(text)
