"""`hrl camera`, and the example in docs/cameras.md."""

import json
import re
from pathlib import Path

from hrl_abstraction.cli.main import main
from hrl_abstraction.world.scenario import load_scenario


def test_a_shelf_is_reached_into_if_the_camera_shows_it_and_hit_if_not(tmp_path):
    assert main(["camera", "arm7_shelf", "--out", str(tmp_path / "shown")]) == 0
    [seen] = load_scenario(tmp_path / "shown/arm7_shelf/seen/scenario.yaml").obstacles
    assert len(seen.solid.file.elements) > 1000

    at_the_ceiling = "0 0 3 0 0 0"
    assert main(
        ["camera", "arm7_shelf", "--pose", at_the_ceiling, "--out", str(tmp_path / "blind")]
    )
    summary = json.loads((tmp_path / "blind/summary.json").read_text())
    assert (summary["solved_exact"], summary["solved_camera"]) == (1, 0)
    assert summary["failures"]["arm7_shelf"]["camera"].startswith("contact")


def test_the_example_plans_among_what_it_sees():
    page = Path(__file__).parents[2] / "docs/cameras.md"
    exec(re.search(r"```python\n(.*?)```", page.read_text(), re.S)[1], names := {})
    assert len(names["seen"].points) > 1000
    assert not names["world"].collider.touches(names["value_map"].route[None])[0]
