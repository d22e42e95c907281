"""report.html: one file that opens offline, drawn without a display. All text is escaped."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NewType

from hrl_abstraction.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPORT = "report.html"
COLOURS = ("#1f6fb2", "#e08a1e", "#8450a8", "#3a9a9a")  # of motions that are shown together
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 64rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2rem; border-bottom: 1px solid #ddd }
img, canvas { max-width: 100% }
canvas { display: block; border: 1px solid #ddd; cursor: grab; touch-action: pan-y }
button { width: 4rem }
input { width: 50%; margin: 0.5rem 1rem; vertical-align: middle }
figure { margin: 1rem 0 }
figcaption { color: #555; font-size: 0.9rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block;
  overflow-x: auto; margin: 1rem 0 }
th, td { padding: 0.25rem 0.8rem; border-bottom: 1px solid #e4e4e4; text-align: left }
"""
Block = NewType("Block", str)
"""A finished piece of a page. Make one with the functions below."""


def heading(text: str) -> Block:
    """The title of a section."""
    return Block(f"<h2>{escape(text)}</h2>")


def paragraph(text: str) -> Block:
    """Running text."""
    return Block(f"<p>{escape(text)}</p>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Block:
    """A table, with numbers rounded for reading and a dash for None."""
    lines = ["".join(f"<th>{escape(name)}</th>" for name in header)]
    lines += ["".join(f"<td>{escape(readable(cell))}</td>" for cell in row) for row in rows]
    return Block("<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>")


def facts(fields: Mapping[str, object]) -> Block:
    """A two-column table of the fields that apply (are not None)."""
    return table((), [(name, value) for name, value in fields.items() if value is not None])


def picture(figure: "Figure", caption: str) -> Block:
    """A plot. Build it as `matplotlib.figure.Figure`, which needs no display, not with pyplot."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return image(png.getvalue(), "image/png", caption)


def image(content: bytes, media_type: str, caption: str) -> Block:
    """An encoded image or animation, embedded in the page."""
    source = f"data:{media_type};base64,{base64.b64encode(content).decode()}"
    text = escape(caption)
    return Block(
        f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'
    )


def scripted(script: str, json_data: str, caption: str) -> Block:
    """A figure that a script of ours draws from data. The data may hold users' text."""
    data = json_data.replace("<", r"\u003c")  # so that no name can end its element
    return Block(
        f'<figure><figcaption>{escape(caption)}</figcaption><script type="application/json">'
        f"{data}</script><script>{{{script}}}</script></figure>"
    )


def write_report(path: Path, title: str, blocks: Iterable[Block]) -> None:
    """Write the page."""
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    body = "\n".join(blocks)
    write_atomically(
        path,
        f'<!doctype html>\n<html lang="en">{head}\n<h1>{escape(title)}</h1>\n{body}\n</html>\n',
    )


def readable(value: object) -> str:
    """A value as people like to read it in a table."""
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        case _:
            return str(value)


def summary_line(summary: Mapping[str, object]) -> str:
    """A run's plain figures on one line, for a terminal."""
    plain = {k: v for k, v in summary.items() if isinstance(v, int | float | str) and k != "format"}
    return ", ".join(f"{name}: {readable(value)}" for name, value in plain.items())


def announce(folder: Path, summary: Mapping[str, object]) -> int:
    """Print a run's figures and where its report is, and return its exit status."""
    where = f"report: {folder / REPORT}" if (folder / REPORT).exists() else f"folder: {folder}"
    print(summary_line(summary), where, sep="\n", flush=True)
    return 0 if summary["success"] else 1
