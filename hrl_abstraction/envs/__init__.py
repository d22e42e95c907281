"""Gymnasium environments, and guidance: value maps turned into reward."""

import gymnasium

for _name, _defaults in {"Reach": {}, "GoalReach": {"vary": "goal"}}.items():
    gymnasium.register(
        f"hrl/{_name}-v0",
        f"{__name__}.reach_env:{_name}Env",
        vector_entry_point=f"{__name__}.vector:{_name}VectorEnv",
        kwargs={"scenario": "reacher3_trap01", **_defaults},
        # With no wrapper, `compute_reward` is where HER's users and checkers look for it.
        order_enforce=False,
        disable_env_checker=True,
    )
# These have no vector entry point, which would make `make_vec` refuse their `wrappers`.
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
gymnasium.register("hrl/AntFall-v0", "hrl_abstraction.mazes.ant_fall:make_env")
gymnasium.register("hrl/AntMazeCam-v0", "hrl_abstraction.mazes.ant_maze:make_cam_env")
