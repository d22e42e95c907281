"""A process that runs a policy's episode again and again, as the learner node runs it once."""

import sys

from hrl_abstraction.errors import HrlError, InterruptError
from hrl_abstraction.experiments.reach.evaluate import map_for, policy_task
from hrl_abstraction.ros.link import ArmLink
from hrl_abstraction.ros.parameters import Experiment
from hrl_abstraction.ros.runtime import HrlNode, run_node


def _fly(node: HrlNode) -> int:
    experiment = node.read_parameters(Experiment)
    policy, scenario = experiment.load_policy()
    task = policy_task(scenario, ArmLink(node, scenario, experiment), map_for(policy, scenario))
    while True:
        try:
            task.play(policy, scenario.start[None])
        except InterruptError:
            return 0
        except HrlError:  # stopped, until the benchmark clears it
            node.spin_until(lambda: False, 0.1)


if __name__ == "__main__":
    sys.exit(run_node("pilot", _fly))
