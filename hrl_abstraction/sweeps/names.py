"""The names in a suite are any line of text. Here they stay text wherever they are put."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

_MAX_LENGTH = 60
_MAX_BYTES = 80  # a run's folder has two names in it, and may take 255
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # which the \\ of the row above would take
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _check(name: str) -> str:
    is_one_line = not any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in name)
    if not (name.strip() and len(name) <= _MAX_LENGTH and is_one_line):
        raise ValueError(f"{name!r:.80} is no name; give one line of 1 to {_MAX_LENGTH} letters")
    return name


Name = Annotated[str, AfterValidator(_check)]


def _in_path(name: str) -> str:
    plain = re.sub(r"^[.-]|[^\w.,()+-]", "_", unicodedata.normalize("NFC", name))
    return plain.encode()[:_MAX_BYTES].decode(errors="ignore")


def run_stem(table: str, layout: str, method: str) -> str:
    """How the folders of a method's runs on a layout begin."""
    label = re.sub(r"[^A-Za-z0-9_.-]", "_", layout).lstrip("_.-")[:_MAX_LENGTH] or "layout"
    return f"{_in_path(table)}/{label}-{_in_path(method)}-seed"


def in_csv(cell: object) -> object:
    """With an apostrophe before text that a spreadsheet would take for a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def in_latex(text: str) -> str:
    """With LaTeX's own signs escaped."""
    return text.translate(_LATEX)
