"""A report's 3-D view and `hrl view`, in a real browser."""

import dataclasses
import io
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import hrl_abstraction as hrl
from hrl_abstraction.control.controller import play
from hrl_abstraction.control.follower import Follower
from hrl_abstraction.control.pilots import FOLLOWER
from hrl_abstraction.experiments.reach.evaluate import record_evaluation
from hrl_abstraction.experiments.view.parts import arm_parts
from hrl_abstraction.world.kinematics import kinematics_of
from hrl_abstraction.world.scenes.generator import generate_scene
from hrl_abstraction.world.simulator import Simulator

pytestmark = pytest.mark.xdist_group("browser")
NASTY = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def page(browser):
    """It fails the test for a script's error, a dialog, or a request to another host."""
    page, faults = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    elsewhere = re.compile(r"^https?://(?!127\.0\.0\.1)")
    page.route(elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def crash(tmp_path_factory):
    """A run in which the follower has not been told of the shelf."""
    scenario, folder = hrl.load_scenario("arm7_shelf"), tmp_path_factory.mktemp("crash")
    named = [each.model_copy(update={"name": each.name + NASTY}) for each in scenario.obstacles]
    scenario = dataclasses.replace(scenario, obstacles=tuple(named))
    blind = dataclasses.replace(scenario, obstacles=())
    [motion] = play(scenario, Simulator(scenario), Follower(blind, hrl.plan(blind)))
    scenario.save(folder)
    summary = record_evaluation(folder, scenario, hrl.plan(blind), FOLLOWER, motion, {})
    return folder, summary["failure"]


def seen(canvas):
    """Which pixels are the arm's blue, and which the culprits' yellow."""
    red, green, blue = np.array(Image.open(io.BytesIO(canvas.screenshot())), int).T[:3]
    return blue - red > 60, (green - blue > 60) & (red > green)


def test_the_drawn_links_are_those_that_collide():
    scenario = hrl.load_scenario("arm7_cage")
    pose = hrl.plan(scenario).route[-1:]
    frames = kinematics_of(scenario.robot).frames(pose)[0]
    corners = [
        part.shape.reshape(-1, 3) @ frames[part.frame, :, :3].T + frames[part.frame, :, 3]
        for part in arm_parts(scenario)
    ]
    nearest_corner = scenario.collider.cell_gaps(np.vstack(corners))[0].min()
    assert 0 < scenario.collider.clearances(pose)[0, 1] <= nearest_corner + 1e-4 < 0.03


def test_a_report_opens_at_the_contact_and_can_be_scrubbed_and_turned(crash, page):
    folder, failure = crash
    page.goto((folder / "report.html").as_uri())
    assert NASTY in failure
    assert failure in page.locator("figcaption").first.inner_text()
    assert page.locator("output").inner_text() == re.search(r"\d\.\d\d s", failure)[0]
    canvas = page.locator("canvas")
    arm, culprits = seen(canvas)
    assert min(arm.sum(), culprits.sum()) > 200

    page.get_by_label("time").fill("0")
    at_start, culprits = seen(canvas)
    assert (arm != at_start).sum() > 1000
    assert not culprits.any()
    canvas.drag_to(canvas, source_position={"x": 300, "y": 300})
    assert (seen(canvas)[0] != at_start).sum() > 1000


def test_a_report_shows_the_can_being_carried(page, tmp_path):
    page.goto(hrl.evaluate("follower", "arm7_pick", out=tmp_path).report.as_uri())
    places = []
    for row in ("0", "40", "100"):  # it is grasped between the last two
        page.get_by_label("time").fill(row)
        picture = Image.open(io.BytesIO(page.locator("canvas").screenshot()))
        red, green, blue = np.array(picture, int).T[:3]
        places.append(np.argwhere((blue - red > 15) & (red - green > 25)).mean(axis=0))
    assert np.linalg.norm(places[1] - places[0]) < 10 < np.linalg.norm(places[2] - places[0]) / 3


@pytest.mark.parametrize("kind", ["pose", "joints"])
def test_a_dragged_goal_keeps_the_tips_orientation(kind):
    scenario = generate_scene("table", goal=kind)
    robot, point = scenario.robot, scenario.target + np.array([0, 0, 0.2])
    moved = dataclasses.replace(scenario, goal=scenario.goal.at(robot, point))
    ends = np.array([hrl.plan(each).route[-1] for each in (scenario, moved)])
    before, after = kinematics_of(robot).frames(ends)[:, -1]
    np.testing.assert_allclose(after[:, 3], point, atol=0.01)
    np.testing.assert_allclose(after[:, :3], before[:, :3], atol=0.1)


def test_the_viewer_replans_for_a_moved_goal_and_saves_it(crash, page, tmp_path):
    folder, failure = crash
    command = [sys.executable, "-m", "hrl_abstraction", "view", folder, "--port", "18765"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            line = next(line for line in viewer.stdout if line.startswith("open"))
            sockets = psutil.Process(viewer.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            page.goto(re.search(r"http://[\d.:]+", line)[0] + "?fixedDpr=0.1")  # drawing has no GPU
            status = page.locator("textarea").first
            expect(status).to_have_value(f"The run failed: {failure}", timeout=120_000)

            height = page.locator("input[inputmode]").last
            before = height.input_value()
            page.mouse.move(550, 305)  # the handle's upright arrow, above the middle of the page
            page.mouse.down()
            page.mouse.move(550, 290, steps=3)
            page.mouse.up()
            expect(height).not_to_have_value(before, timeout=60_000)
            height.fill("9")
            expect(status).to_have_value(re.compile("No route. target: "), timeout=60_000)
            wanted = hrl.load_scenario("arm7_shelf").target[2].round(3) + 0.01
            height.fill(f"{wanted:.3f}")
            expect(status).to_have_value(re.compile("A route"), timeout=60_000)
            page.get_by_role("button", name="Save as a new scenario").click()
            expect(status).to_have_value(re.compile("Saved"), timeout=60_000)
        finally:
            viewer.send_signal(signal.SIGINT)
    assert viewer.returncode == 0
    [saved] = tmp_path.glob("*/scenario.yaml")
    assert hrl.load_scenario(saved).target[2] == pytest.approx(wanted)
