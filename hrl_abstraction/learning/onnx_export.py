"""A policy as an ONNX file, for runtimes that have neither Python nor this package."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from hrl_abstraction.control.policy import Policy
from hrl_abstraction.errors import HrlError, InputError

_OPSET = [helper.make_opsetid("", 17)]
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
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(model.SerializeToString())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another --out") from None
    return difference


def _model(policy: Policy) -> onnx.ModelProto:
    card, is_sac = policy.card, policy.card.algo == "sac"
    constants: dict[str, np.ndarray] = {"low": np.array(-1.0), "high": np.array(1.0)}
    nodes, flowing = [], "observation"
    for index, (matrix, bias) in enumerate(policy.layers):
        if index:
            nodes.append(helper.make_node("Relu" if is_sac else "Tanh", [flowing], [f"in{index}"]))
            flowing = f"in{index}"
        constants |= {f"matrix{index}": matrix, f"bias{index}": bias}
        nodes.append(
            helper.make_node("Gemm", [flowing, f"matrix{index}", f"bias{index}"], [f"out{index}"])
        )
        flowing = f"out{index}"
    # Each output of the last layer, times 1 or times the observation it gains, adds to a joint.
    joints, (gains, _) = len(card.joint_names), policy.gained_inputs.shape
    outputs = np.append(range(joints), joints + np.arange(gains).repeat(joints)).astype(int)
    factors = np.zeros((len(card.observation_names), len(outputs)))
    factors[policy.gained_inputs.ravel(), range(joints, len(outputs))] = 1
    constants |= {"spread": np.eye(joints + gains)[:, outputs], "factors": factors}
    constants |= {"ones": outputs < joints, "sum": np.tile(np.eye(joints), (1 + gains, 1))}
    nodes += [
        helper.make_node("MatMul", [flowing, "spread"], ["spread_outputs"]),
        helper.make_node("Gemm", ["observation", "factors", "ones"], ["multipliers"]),
        helper.make_node("Mul", ["spread_outputs", "multipliers"], ["terms"]),
        helper.make_node("MatMul", ["terms", "sum"], ["output"]),
    ]
    if is_sac:
        nodes.append(helper.make_node("Tanh", ["output"], ["action"]))
    else:
        nodes.append(helper.make_node("Clip", ["output", "low", "high"], ["action"]))
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "policy",
        [_port("observation", len(card.observation_names))],
        [_port("action", len(card.joint_names))],
        [
            numpy_helper.from_array(v.astype(np.float32), k)
            for k, v in constants.items()
            if k in used
        ],
    )
    model = helper.make_model_gen_version(
        graph, opset_imports=_OPSET, producer_name="hrl_abstraction"
    )
    helper.set_model_props(model, {"card": card.model_dump_json()})
    onnx.checker.check_model(model)
    return model


def _port(name: str, width: int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["arms", width])
