"""Only the first start compiles. The kernel takes too long for that, so a stand-alone sum does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hrl_abstraction
import hrl_abstraction.abstraction.joint_graph  # fills the cache, if this is the first start

TOTAL = """
from hrl_abstraction.geometry.compiled import INT, entry
from hrl_abstraction.geometry.term import TERM

@entry(INT)
def total(number):
    return number + TERM
"""


def start(code, folder, **variables):
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), "compiling" in done.stderr


@pytest.fixture
def install(tmp_path):
    """A copy of the kernel with that sum added, in folders that cannot be written to."""
    package, source = tmp_path / "site/hrl_abstraction", Path(hrl_abstraction.__file__).parent
    shutil.copytree(source / "geometry", package / "geometry", ignore=lambda *_: ["__pycache__"])
    (package / "__init__.py").touch()
    (package / "geometry/total.py").write_text(TOTAL)
    (package / "geometry/term.py").write_text("TERM = 1")
    for folder in (package, package / "geometry"):
        folder.chmod(0o555)
    return package


def start_the_sum(install, cache):
    code = "from hrl_abstraction.geometry.total import total; print(total(1))"
    files = set(install.rglob("*"))
    result = start(code, install.parent, NUMBA_CACHE_DIR=cache)
    assert set(install.rglob("*")) == files  # the superuser could have written there
    return result


def test_a_second_start_of_the_planner_compiles_nothing():
    code = """if True:
        from numba.core import event
        with event.install_recorder("numba:compile") as compiles:
            import hrl_abstraction as hrl
            hrl.plan(hrl.load_scenario("arm7_cage"))
        print(len(compiles.buffer))
    """
    assert start(code, Path(hrl_abstraction.__file__).parents[1]) == ("0", False)


def test_a_read_only_install_compiles_once_and_again_when_any_file_changes(install, tmp_path):
    assert start_the_sum(install, tmp_path / "cache") == ("2", True)
    assert start_the_sum(install, tmp_path / "cache") == ("2", False)
    (install / "geometry/term.py").write_text("TERM = 2")
    assert start_the_sum(install, tmp_path / "cache") == ("3", True)


def test_it_works_with_nowhere_to_keep_a_cache(install, tmp_path):
    (tmp_path / "file").touch()
    assert start_the_sum(install, tmp_path / "file/cache") == ("2", True)
