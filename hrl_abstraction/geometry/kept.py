"""Where compiled code is kept, so that only the first start waits. Installations share it."""

import contextlib
import hashlib
import inspect
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import filelock
import numba
import platformdirs
from numba.core import caching
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parents[1]
_OWN_IMPORT = re.compile(rb"^from hrl_abstraction([\w.]*) import ([^(\n]+|\([^)]+)", re.MULTILINE)


@contextlib.contextmanager
def kept_on_disk(dispatcher: Any) -> Iterator[None]:
    """Compile within this. Nodes that start together take turns, and later ones find it done."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # with nowhere to write, every start compiles
            folder = _folder_for(inspect.getfile(dispatcher.py_func))
            stack.enter_context(filelock.FileLock(folder / "lock"))
            dispatcher._cache = _Cache(dispatcher.py_func)
        yield


@cache
def _folder_for(source: str) -> Path:
    """Numba notices changes only to a function's own file. This changes with its imports too."""
    files, pending = set(), {Path(source)}
    while pending:
        files |= pending
        pending = {imported for file in pending for imported in _imports_of(file)} - files
    digest = hashlib.sha256(numba.__version__.encode())
    digest.update(b"".join(sorted(file.read_bytes() for file in files)))
    home = numba.config.CACHE_DIR or platformdirs.user_cache_dir("hrl_abstraction")
    return Path(home, f"{Path(source).stem}-{digest.hexdigest()[:16]}")


@cache
def _imports_of(file: Path) -> list[Path]:
    """The files of this package that it names."""
    places = []
    for module, names in _OWN_IMPORT.findall(file.read_bytes()):
        place = _PACKAGE.joinpath(*module.decode().split("."))
        places += [place, *(place / name for name in re.findall(r"\w+", names.decode()))]
    return [found for place in places if (found := place.with_suffix(".py")).is_file()]


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(_folder_for(self._py_file))


class _Keeper(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Keeper

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that it could compile. Finished code needs only memory."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
