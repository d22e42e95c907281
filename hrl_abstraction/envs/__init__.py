"""Gymnasium environments, and guidance: value maps turned into reward."""

import gymnasium

for _name, _scenario in {
    "Ball": "ball_paper03",
    "Reacher3": "reacher3_trap01",
    "Marrtino5": "marrtino5_poles1",
    "Marrtino6": "marrtino6_paper1",
}.items():
    gymnasium.register(
        f"hrl/{_name}-v0", f"{__name__}.reach_env:ReachEnv", kwargs={"scenario": _scenario}
    )
gymnasium.register("hrl/PointMaze-v0", "hrl_abstraction.mazes.point_maze:make_env")
gymnasium.register("hrl/AntMaze-v0", "hrl_abstraction.mazes.ant_maze:make_env")
