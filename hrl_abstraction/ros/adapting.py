"""`mode:=adapt`: the learner node fits the bridge's arm."""

from hrl_abstraction.control.identification.excitation import Bounds
from hrl_abstraction.experiments.reach.adapt import AdaptSettings, adapt_on
from hrl_abstraction.experiments.report import announce
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode


def adapt(node: HrlNode, experiment: Experiment) -> int:
    """The arm moves within its profile's limits, and the guard holds it during each fit."""
    pilot, scenario = experiment.load_pilot()
    typed = {"run": experiment.pilot_name(scenario), "seconds": experiment.seconds}
    settings, allowed = AdaptSettings.among(typed | {"seed": experiment.seed}), None
    if not experiment.is_simulated:
        setup = experiment.load_setup(scenario)
        allowed = Bounds(setup.lower, setup.upper, setup.max_speed, setup.profile.margin)
    link, node.status["mode"] = ArmLink(node, scenario, experiment), "adapt"
    return announce(*adapt_on(link, scenario, pilot, settings, experiment.out, allowed))
