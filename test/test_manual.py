"""The Python in the README and in the pages for newcomers runs, and every link leads somewhere."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def code_of(page, language="python"):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def run(code):
    exec(code, names := {})
    return names


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_goes_from_a_urdf_to_an_arm_at_its_goal():
    """With the arm that it offers in the Panda's place, and without the long polishing."""
    motion, driving = code_of("README.md")
    assert (motion.count("\n"), (motion + driving).count("\n") < 30) == (10, True)
    shutil.copy(ROOT / "urdf/arm7.urdf", "panda.urdf")
    driving = driving.replace("train(scenario)", "train(scenario, polish_steps=0, report=False)")
    names = run(motion.replace("panda_hand_tcp", "tip") + driving)
    assert names["run"].success
    assert names["controller"].status.state == "reached"


def test_the_page_on_python_runs(capsys):
    names = run("".join(code_of("docs/python.md")))
    assert all(names[name].success for name in ("trained", "followed", "best"))
    assert names["best"].summary["mean_error"] < names["followed"].summary["mean_error"]
    assert re.search("TD3.*millimetres.*stopped", capsys.readouterr().out, re.S)


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall("^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(([^)#]+)\)", (ROOT / "README.md").read_text(), re.M)
    assert {ROOT / name for name in listed} >= set(PAGES[1:])
