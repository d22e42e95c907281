"""The report of `hrl adapt`: predicted against measured effort, and what was fitted."""

import numpy as np
from matplotlib.figure import Figure

from hrl_abstraction.control.identification.regression import link_terms
from hrl_abstraction.control.identification.trust import FOLDS, Check
from hrl_abstraction.experiments import report
from hrl_abstraction.experiments.reach import plots, scene
from hrl_abstraction.world.robot import Robot
from hrl_abstraction.world.scenario import Scenario
from hrl_abstraction.world.trajectory import Trajectory

_STILL = 0.3  # a row of less weight is not drawn


def fit_blocks(fitted: Scenario, check: Check | None, motion: Trajectory) -> list[report.Block]:
    """All but the summary, for a scenario with the fit in its robot."""
    paths = scene.paths_figure(fitted, {"motion": motion.positions})
    return [
        *(_check_blocks(fitted, check) if check else ()),
        *_model_blocks(fitted.robot),
        report.heading("Motion"),
        report.picture(paths, "The tip's path while the arm was measured, and the last pose."),
    ]


def _check_blocks(scenario: Scenario, check: Check) -> list[report.Block]:
    efforts = check.measured, check.nominal - check.measured, check.predicted - check.measured
    columns = [check.moving, *map(check.size, efforts), 100 * check.uncertainty]
    header = "joint", "moved (s)", "effort", "URDF's error", "fit's error", "uncertainty (%)"
    caption = (
        f"Each of {FOLDS} parts is predicted by a fit to the others. Efforts are smoothed, and "
        "left out where a joint stood still, since friction then bears an unknown share."
    )
    return [
        report.heading("Efforts in motion that was not fitted"),
        report.picture(_efforts_figure(scenario, check), caption),
        report.table(header, zip(scenario.robot.joint_names, *columns, strict=True)),
        report.paragraph(
            "Efforts and errors are root mean squares, in N m or N. The uncertainty is the fit's "
            "own estimate for brisk motions anywhere in the arm's range, as a share of the effort."
        ),
    ]


def _efforts_figure(scenario: Scenario, check: Check) -> Figure:
    figure, panels = plots.joint_panels(scenario.robot)
    times = np.arange(len(check.weights)) * scenario.control_period
    weights = np.where(check.weights > _STILL, check.weights, np.nan)
    for joint, axes in enumerate(panels):
        efforts = np.array([check.measured, check.predicted, check.nominal]) / weights
        measured, predicted, nominal = efforts[..., joint]
        axes.plot(times, measured, color="#bbb", lw=4, label="measured")
        axes.plot(times, predicted, color=report.COLOURS[0], lw=1.3, label="fit")
        axes.plot(times, nominal, "--", color=report.COLOURS[1], lw=1, label="URDF")
        for fold in np.array_split(times, FOLDS)[1:]:
            axes.axvline(fold[0], color="#ddd", lw=1, zorder=0)
    panels[0].legend(fontsize="small", ncols=3)
    return figure


def _model_blocks(robot: Robot) -> list[report.Block]:
    assert robot.fit is not None
    files, links = robot.bare, robot.fit.links
    drives = files.armature, robot.armature, files.damping, robot.damping.round(4), robot.friction
    masses = zip(links, link_terms(files)[:, 0], strict=True)
    return [
        report.heading("The fitted model"),
        report.table(
            ("joint", "armature was", "is", "damping was", "is", "friction"),
            zip(robot.joint_names, *drives, strict=True),
        ),
        report.table(
            ("link moved by", "mass was (kg)", "is"),
            [(link.joint, before, link.mass) for link, before in masses],
        ),
        report.paragraph(
            "The tip's link includes the payload. Motion shows only sums of masses, such as all "
            "that lies beyond a joint; within those the URDF's proportions are kept."
        ),
    ]
