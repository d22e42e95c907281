"""Tables that other packages add to, by entry points. A plug-in is imported when it is chosen."""

from collections.abc import Iterator, MutableMapping
from functools import cache
from importlib import metadata
from typing import TypeVar

from hrl_abstraction.errors import InputError

Entry = TypeVar("Entry")
_PREFIX = "hrl_abstraction."


class Table(MutableMapping[str, Entry]):
    """Our own entries, and then those of the entry points in `hrl_abstraction.<group>`.

    A name only ever selects among what is installed, and no plug-in can replace one of ours.

    Attributes:
        loaded: The entries that take no import to look at.
    """

    def __init__(self, group: str, kind: type[Entry], own: dict[str, Entry]) -> None:
        self._group, self._kind, self.loaded = _PREFIX + group, kind, own

    def __getitem__(self, name: str) -> Entry:
        if name not in self.loaded:
            self.loaded[name] = self._load(name, *self._offered()[name])
        return self.loaded[name]

    def __setitem__(self, name: str, entry: Entry) -> None:
        self.loaded[name] = entry

    def __delitem__(self, name: str) -> None:
        del self.loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.loaded or name in self._offered()

    def __iter__(self) -> Iterator[str]:
        return iter(self.loaded | self._offered())

    def __len__(self) -> int:
        return len(self.loaded | self._offered())

    def _offered(self) -> dict[str, list[metadata.EntryPoint]]:
        offers: dict[str, list[metadata.EntryPoint]] = {}
        for point in _installed():
            if point.group == self._group:
                offers.setdefault(point.name.lower(), []).append(point)
        return offers

    def _load(self, name: str, point: metadata.EntryPoint, *rivals: metadata.EntryPoint) -> Entry:
        if rivals:
            packages = " and ".join(sorted(map(_package_of, (point, *rivals))))
            raise InputError(f"'{name}' is offered by {packages}; uninstall one")
        place, cure = f"'{name}' of {_package_of(point)}", "repair or uninstall that package"
        try:
            entry = point.load()
        except Exception as error:
            raise InputError(f"{place}: {type(error).__name__}: {error}; {cure}") from error
        if not isinstance(entry, self._kind):
            raise InputError(f"{place}: {point.value} is no {self._kind.__name__}; {cure}")
        return entry


def plugin_versions() -> dict[str, str]:
    """Of each installed package that has a plug-in."""
    return {point.dist.name: point.dist.version for point in _installed() if point.dist}


@cache
def _installed() -> list[metadata.EntryPoint]:
    everything = metadata.entry_points()
    groups = sorted(group for group in everything.groups if group.startswith(_PREFIX))
    return [point for group in groups for point in everything.select(group=group)]


def _package_of(point: metadata.EntryPoint) -> str:
    return point.dist.name if point.dist else point.module
