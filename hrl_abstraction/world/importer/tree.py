"""Which of a description's links carries which."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

from hrl_abstraction.errors import InputError, suggest

MAX_LINKS = 1000


@dataclass(frozen=True)
class Tree:
    """A description's links by name, and for each but the root the joint that carries it."""

    links: dict[str, Element]
    carriers: dict[str, Element]

    @classmethod
    def of(cls, robot: Element) -> "Tree":
        """Raises an InputError unless the joints join all links into one tree."""
        links, carriers = _by_name(robot, "link"), {}
        if len(links) > MAX_LINKS:
            raise InputError(f"has over {MAX_LINKS:,} links; give the arm alone")
        for name, joint in _by_name(robot, "joint").items():
            for end in ("parent", "child"):
                if (link := end_of(joint, end)) not in links:
                    raise InputError(
                        f"joint {name}: no {end} link '{link}'; {suggest(link, links)}"
                    )
            if link in carriers:
                raise InputError(f"link {link}: is the child of two joints; open the loop")
            carriers[link] = joint
        roots = [link for link in links if link not in carriers]
        if len(roots) != 1:
            found = ", ".join(roots) or "none"
            raise InputError(f"links without a parent: {found}; join them so that one is left")
        return cls(links, carriers)

    def chain(self, link: str) -> list[Element]:
        """The joints from the root to a link."""
        joints: list[Element] = []
        while link in self.carriers:
            if len(joints) == len(self.carriers):
                raise InputError(f"link {link}: is its own ancestor; open the loop")
            joints.insert(0, self.carriers[link])
            link = end_of(joints[0], "parent")
        return joints


def end_of(joint: Element, end: str) -> str:
    """The name of a joint's `parent` or `child` link."""
    return next((element.get("link", "") for element in joint.findall(end)), "")


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    named = {}
    for element in robot.findall(tag):
        name = element.get("name")
        if not name or name in named:
            raise InputError(f'<{tag} name="{name or ""}">: give each {tag} a name of its own')
        named[name] = element
    return named
