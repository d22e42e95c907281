"""Find the files shipped with the package, and write files that survive a crash."""

import codecs
import io
import os
import shutil
import stat
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

from hrl_abstraction.errors import HrlError, InputError, suggest

Files = Mapping[str, bytes]
MAX_ARRAY_BYTES = 2**29  # in one .npz file, unpacked


@cache
def share_folder() -> Path:
    """The folder that holds config/, launch/ and urdf/: a checkout, or an install's share/."""
    package = Path(__file__).resolve().parent
    for folder in (package.parent, *(p / "share" / package.name for p in package.parents)):
        if (folder / "package.xml").is_file():
            return folder
    raise HrlError(f"no config/ folder is installed with {package}; install the package again")


def shipped_names(folder: str, suffix: str = ".yaml") -> list[str]:
    """The names on offer in a shipped folder such as `config/scenarios`."""
    files = (share_folder() / folder).glob(f"*{suffix}")
    return sorted(file.name.removesuffix(suffix) for file in files)


def locate(name: str | Path, folder: str, suffix: str = ".yaml", base: Path = Path()) -> Path:
    """Resolve a path, taken from `base` if relative, or else a name in a shipped folder."""
    path = base / os.path.expanduser(name)
    if os.path.isfile(path):
        return path
    names = shipped_names(folder, suffix)
    stem = str(name).lower().removesuffix(suffix)
    if stem in names:
        return share_folder() / folder / f"{stem}{suffix}"
    raise InputError(f"{name}: no such file, and not a name in {folder}; {suggest(stem, names)}")


def read_bounded(path: Path, max_bytes: int) -> bytes:
    """A file's content. Raises a ValueError with the cure, and never waits on a pipe."""
    try:
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise ValueError("is a folder, a pipe or a device; give a file")
        if status.st_size > max_bytes:
            raise ValueError(f"larger than {max_bytes:,} bytes; give a smaller file")
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"{error.strerror}; check the path") from None


def as_utf8(text: bytes) -> bytes:
    """Without a byte order mark. PowerShell saves text as UTF-16, with one."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text.decode("utf-16", "replace").encode()
    return text.removeprefix(codecs.BOM_UTF8)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that kill -9 leaves either the old or the new one."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Gives a place to fill. It then takes this name, so the folder appears whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def read_files(folder: Path) -> Files:
    """Every file under a folder, by its relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write_files(folder: Path, files: Files) -> None:
    """Lay out what `read_files` read."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write named arrays as an .npz file."""
    archive = io.BytesIO()
    np.savez_compressed(archive, allow_pickle=False, **arrays)
    write_atomically(path, archive.getvalue())


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Read an .npz file, without pickle. Raises ValueError if that cannot be done."""
    try:
        with np.load(path) as file:
            if sum(member.file_size for member in file.zip.infolist()) > MAX_ARRAY_BYTES:
                raise ValueError(f"it unpacks to over {MAX_ARRAY_BYTES:,} bytes")
            return dict(file)
    except (OSError, EOFError, TypeError, MemoryError, zipfile.BadZipFile) as error:
        raise ValueError(error) from None
