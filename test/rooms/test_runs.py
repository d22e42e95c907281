import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from hrl_abstraction.errors import InputError
from hrl_abstraction.learning.hierarchy import evaluate
from hrl_abstraction.rooms.arms import Arm, read_arms
from hrl_abstraction.rooms.chain import HierarchySettings
from hrl_abstraction.rooms.claims import judge_claims, steps_to_converge
from hrl_abstraction.rooms.figures import comparison_blocks
from hrl_abstraction.rooms.run import load_policy, run_hierarchy

ERRAND = """\
map: |
  kkaaa#bb
  kk#aabbb
start: [3, 0]
goal: done
chances: {ready: 0.5}
automaton:
  fetch: {k and interact and ready: carry}
  carry: {b: done}
"""


def run(folder, task, **options):
    return run_hierarchy(HierarchySettings(task=str(task), **options), folder)[1]


@pytest.fixture(scope="module")
def eight_rooms(tmp_path_factory):
    """A full run of each kind of shaping."""
    root = tmp_path_factory.mktemp("rooms8")
    kinds = ("potential", "return-invariant", "none")
    return {root / kind: run(root / kind, "rooms8", shaping=kind) for kind in kinds}


def test_guidance_solves_eight_rooms_where_q_learning_alone_does_not(eight_rooms):
    guided, _, plain = eight_rooms.values()
    assert guided["env_steps"] == plain["env_steps"] == 300_000
    assert guided["episode_length"] == pytest.approx(27.2, rel=0.05)
    assert (guided["success"], plain["success"]) == (True, False)


def test_the_optimum_is_found_under_the_worse_faulty_graph(tmp_path):
    assert run(tmp_path, "rooms8_faulty_c")["episode_length"] == pytest.approx(27.2, rel=0.05)


def test_the_defaults_learn_a_map_twelve_times_as_large(tmp_path):
    summary = run(tmp_path, "rooms8_large", max_steps=500_000)
    assert summary["episode_length"] == pytest.approx(summary["optimal_length"], rel=0.1)


def test_runs_are_drawn_and_judged(eight_rooms, tmp_path):
    comparison_blocks(eight_rooms, tmp_path)
    verdicts = judge_claims(read_arms(eight_rooms))
    held = {verdict.claim: verdict.held for verdict in verdicts}
    assert held["Q-learning does not converge within the budget"]
    assert held["Only Algorithm 1's early returns vary between episodes"]
    assert held["Shaping shortens Dueling DQN's training episodes"] is None
    drawn = sorted(path.stem for path in tmp_path.glob("*.png"))
    assert drawn == ["hierarchy-2b", "hierarchy-3a", "hierarchy-3b"]


def test_unlike_runs_are_not_averaged(eight_rooms, tmp_path):
    run(tmp_path / "short", "rooms8", max_steps=300, seed=1)
    with pytest.raises(InputError, match="has other settings"):
        comparison_blocks([*eight_rooms, tmp_path / "short"], tmp_path)


@pytest.mark.parametrize(
    ("lengths", "steps"), [([50, 10, 50, 10, 10], 4), ([10, 10, 10, 10, 12], np.inf)]
)
def test_converging_means_staying_near_the_optimum(lengths, steps):
    tests = {"env_steps": np.arange(1.0, 6), "episode_length": np.array(lengths)}
    assert steps_to_converge(Arm([{"optimal_length": 10}], [tests], [])) == steps


def test_a_saved_policy_does_what_its_summary_says(eight_rooms):
    folder, summary = next(iter(eight_rooms.items()))
    policy, env = load_policy(folder)
    env.reset(seed=0)
    assert evaluate(policy, env, 200) == (summary["success_rate"], summary["episode_length"])


@pytest.mark.parametrize("learner", ["q-learning", "delayed-q"])
def test_the_command_learns_a_users_automaton_with_default_settings(hrl, tmp_path, learner):
    (tmp_path / "errand.yaml").write_text(ERRAND)
    result = hrl("hierarchy", "errand.yaml", "--learner", learner, "--out", "run")
    assert result.returncode == 0, result.stderr
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    # 2 steps to k, 2 tries on average, 5 steps to b, and 4% slips.
    assert summary["optimal_length"] == pytest.approx(9.3, abs=0.2)
    assert summary["episode_length"] == pytest.approx(summary["optimal_length"], rel=0.1)
    assert "Loss of obeying" in (tmp_path / "run/report.html").read_text()


def test_a_seed_fixes_all_three_levels(tmp_path):
    task = tmp_path / "hop.yaml"
    task.write_text("{map: aab, start: [0, 0], goal: b, ground: drive, episode_limit: 20}")
    for name, seed in [("first", 5), ("again", 5), ("other", 6)]:
        run(tmp_path / name, task, max_steps=1_800, seed=seed)
    first, again, other = (
        (tmp_path / name / "episodes.csv").read_text() for name in ("first", "again", "other")
    )
    assert first == again != other
    (one, env), (two, _) = load_policy(tmp_path / "first"), load_policy(tmp_path / "again")
    start = env.reset()[0]
    assert one.value(start) == two.value(start) != 0


def test_ctrl_c_leaves_a_run_that_says_so(tmp_path):
    arguments = ["hierarchy", "rooms4", "--max-steps", "1e9", "--out", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "hrl_abstraction", *arguments]) as process:
        try:
            while not (tmp_path / "settings.json").exists() and process.poll() is None:
                time.sleep(0.05)
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 1
        finally:
            process.kill()
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["interrupted"], summary["success"]) == (True, False)
    assert (tmp_path / "policy.safetensors").exists()
