"""Check a mesh's or a cloud's length, and spell its text as its format's reader wants it.

The readers are strict about case and empty lines, and some take a cut file for a whole one.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hrl_abstraction.files import as_utf8
from hrl_abstraction.world.shape import MAX_ELEMENTS, check_count, read_shape_file

_MOST_LINES = 20 * MAX_ELEMENTS
_MOST_COLUMNS = 10_000
_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes
_LONGEST_HEADER = 100_000  # bytes


def read_tidied(path: Path) -> bytes:
    """Raises a ValueError if it holds too much, or is cut short."""
    content, tidy = read_shape_file(path), _TIDIERS.get(path.suffix.lower())
    return tidy(content) if tidy else content.removeprefix(codecs.BOM_UTF8)


@contextmanager
def reading(cure: str) -> Iterator[None]:
    """Each format's reader has errors of its own. Raise any as a ValueError of one line."""
    try:
        with np.errstate(all="ignore"):  # what it gives is checked
            yield
    except Exception as error:
        problem = str(error).partition("\n")[0].rstrip(".")
        raise ValueError(f"unreadable ({problem:.200}); {cure}") from None


def _lines(text: bytes) -> bytes:
    """In lower-case ASCII, without indents, tabs or empty lines."""
    if text.count(b"\n") + text.count(b"\r") > 2 * _MOST_LINES:
        raise ValueError(f"has over {_MOST_LINES:,} lines; thin it out or crop it")
    text = text.lower().translate(bytes.maketrans(b"\t", b" "), bytes(range(128, 256)))
    return b"\n".join([*filter(None, map(bytes.strip, text.splitlines())), b""])


def _check_whole(found: int, declared: int, what: str) -> None:
    if found != declared:
        raise ValueError(f"has {found:,} of its {declared:,} {what}; copy it again")


def _stl(content: bytes) -> bytes:
    """A binary one may begin with `solid` too, and may have padding at its end."""
    declared = int.from_bytes(content[80:_STL_HEADER], "little")
    length = _STL_HEADER + _STL_TRIANGLE * declared
    if len(content) != length and b"\0" not in (text := as_utf8(content))[:1000]:
        check_count((text := text.lower()).count(b"endfacet"), "triangles")
        text = _lines(text)
        if b"vertex" in text and b"vertex" in text.rpartition(b"endsolid")[2]:
            raise ValueError("ends without 'endsolid'; copy it again")
        return text
    check_count(declared, "triangles")
    found = max(len(content) - _STL_HEADER, 0) // _STL_TRIANGLE
    _check_whole(min(found, declared), declared, "triangles")
    return content[:length]


def _obj(content: bytes) -> bytes:
    text = _lines(as_utf8(content))
    check_count(max(text.count(b"\nf "), text.count(b"\nv ") // 3), "triangles")
    return text


def _split(content: bytes, last_line: bytes) -> tuple[bytes, bytes]:
    """The tidied header, and the rest."""
    content = as_utf8(content)
    end = re.search(rb"(?im)^[ \t]*" + last_line + rb"[^\n]*\n", content[:_LONGEST_HEADER])
    length = end.end() if end else _LONGEST_HEADER
    return _lines(content[:length]), content[length:]


def _ply(content: bytes) -> bytes:
    header, body = _split(content, b"end_header")
    counts = {name: int(n) for name, n in re.findall(rb"(?m)^element +(\w+) +(\d+)", header)}
    faces, vertices = counts.get(b"face", 0), counts.get(b"vertex", 0)
    check_count(*((max(faces, vertices // 3), "triangles") if faces else (vertices, "points")))
    if re.search(rb"format +ascii", header):
        body = _lines(body)
        _check_whole(body.count(b"\n"), sum(counts.values()), "rows")
    return header + body


def _pcd(content: bytes) -> bytes:
    """Its keys and types are in upper case."""
    header, body = _split(content, b"data ")
    header = re.sub(rb"(?m)^(type.*|\w+)", lambda key: key[0].upper(), header)
    declared = re.search(rb"(?m)^POINTS +(\d+)", header)
    check_count(count := int(declared[1]) if declared else 0, "points")
    widths = b" ".join(re.findall(rb"(?m)^COUNT(.*)", header))
    if sum(map(int, re.findall(rb"\d+", widths))) > _MOST_COLUMNS:
        raise ValueError(f"has over {_MOST_COLUMNS:,} numbers a point; save x, y and z alone")
    if re.search(rb"DATA +ascii", header):
        body = _lines(body)
        _check_whole(body.count(b"\n"), count, "points")
        while b"  " in body:
            body = body.replace(b"  ", b" ")
    return header + body


_TIDIERS: dict[str, Callable[[bytes], bytes]] = {
    ".stl": _stl,
    ".obj": _obj,
    ".ply": _ply,
    ".pcd": _pcd,
    **dict.fromkeys((".csv", ".txt", ".xyz"), as_utf8),
}
