"""A policy as an ONNX file, for runtimes that have neither Python nor this package."""

import os
from pathlib import Path

import numpy as np
import onnx
from onnx.numpy_helper import from_array
from onnx.parser import parse_model
from onnx.reference import ReferenceEvaluator

from hrl_abstraction.control.actions import meaning_of
from hrl_abstraction.control.policy import Policy
from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.files import write_atomically
from hrl_abstraction.world.robot import load_robot
from hrl_abstraction.world.scenario import SAVED_SCENARIO, load_scenario

_CLIP = """low = Constant<value_float = -1.0>()
    high = Constant<value_float = 1.0>()
    action = Clip(output, low, high)"""
_TOLERANCE = 1e-4


def export_onnx(policy: Policy, path: Path) -> float:
    """Write a graph from `observation` to `action`, with the policy's card as its metadata.

    Returns its largest difference from the policy over 1,000 random observations.
    """
    model = _model(policy)
    inputs = len(policy.card.observation_names)
    observations = np.random.default_rng(0).uniform(-1, 1, (1000, inputs)).astype(np.float32)
    actions = np.asarray(ReferenceEvaluator(model).run(None, {"observation": observations}))[0]
    difference = float(np.abs(actions - policy(observations)).max())
    if not difference < _TOLERANCE:
        raise HrlError(f"{path}: not written, as its actions differ by {difference:.2g}")
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists; remove it, or choose another --out")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, model.SerializeToString())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another --out") from None
    return difference


def _action(policy: Policy) -> str:
    """What an action is. That depends on the robot, which is the run's or else a shipped one."""
    own, actions = policy.folder / SAVED_SCENARIO, policy.card.actions
    robot = load_scenario(own).robot if own.is_file() else load_robot(policy.card.robot)
    return meaning_of(actions, robot) + " added to the follower's" * (actions == "follower")


def _model(policy: Policy) -> onnx.ModelProto:
    card, (gains, joints) = policy.card, policy.gained_inputs.shape
    inputs, is_sac = len(card.observation_names), card.algo == "sac"
    # Each output of the last layer, times 1 or times the observation it gains, adds to a joint.
    outputs = np.append(range(joints), joints + np.arange(gains).repeat(joints)).astype(int)
    factors = np.zeros((inputs, len(outputs)))
    factors[policy.gained_inputs.ravel(), range(joints, len(outputs))] = 1
    constants: dict[str, np.ndarray] = {"factors": factors, "ones": outputs < joints}
    constants["spread"] = np.eye(joints + gains)[:, outputs]
    constants["sum"] = np.tile(np.eye(joints), (1 + gains, 1))
    layers, activation = "", "Relu" if is_sac else "Tanh"
    for index, (matrix, bias) in enumerate(policy.layers):
        constants |= {f"matrix{index}": matrix, f"bias{index}": bias}
        feed = f"{activation}(out{index - 1})" if index else "Identity(observation)"
        layers += f"in{index} = {feed} out{index} = Gemm(in{index}, matrix{index}, bias{index}) "
    model = parse_model(f"""
        <ir_version: 8, opset_import: ["": 17], producer_name: "hrl_abstraction">
        policy (float[arms, {inputs}] observation) => (float[arms, {joints}] action) {{
            {layers}
            spread_outputs = MatMul(out{len(policy.layers) - 1}, spread)
            multipliers = Gemm(observation, factors, ones)
            terms = Mul(spread_outputs, multipliers)
            output = MatMul(terms, sum)
            {"action = Tanh(output)" if is_sac else _CLIP}
        }}""")
    model.graph.initializer.extend(from_array(v.astype("f4"), k) for k, v in constants.items())
    onnx.helper.set_model_props(model, {"card": card.model_dump_json(), "action": _action(policy)})
    onnx.checker.check_model(model)
    return model
