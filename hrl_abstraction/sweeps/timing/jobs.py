"""Whole jobs on the wall clock: as a command, as a call, and with the nodes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from hrl_abstraction.errors import HrlError
from hrl_abstraction.interface import commands
from hrl_abstraction.interface.arms import plan
from hrl_abstraction.interface.run import load_run
from hrl_abstraction.world.scenario import load_scenario

Seconds = dict[str, float]
"""By the job's name."""
_HRL = (sys.executable, "-m", "hrl_abstraction")
_LONGEST = 900  # s that one process may take
_PLANS = 3


@dataclass(frozen=True)
class Bench:
    """A scenario's file, a folder for its runs, and the options of `hrl train`."""

    scenario: Path
    folder: Path
    training: dict[str, int]

    def by_command(self) -> Seconds:
        """Each a process of its own, start-up and report included."""

        def timed(name: str, *arguments: object) -> float:
            return self._process(f"command-{name}", "--out=", *arguments)

        flags = [f"--{key.replace('_', '-')}={value}" for key, value in self.training.items()]
        return {
            "plan": median(timed(f"plan{n}", "plan", self.scenario) for n in range(_PLANS)),
            "train": timed("train", "train", self.scenario, *flags),
            "optimise": timed("optimize", "optimize", self.scenario),
            "evaluate": timed("evaluate", "evaluate", "follower", "--scenario", self.scenario),
        } | self._training_step("command-train")

    def by_call(self) -> Seconds:
        """In this process, from a scenario that was just loaded, with no report."""

        def timed(call: Callable[..., object]) -> float:
            scenario, began = load_scenario(self.scenario), time.perf_counter()
            call(scenario)
            return time.perf_counter() - began

        def run(name: str, call: Callable[..., object]) -> float:
            return timed(partial(call, out=self.folder / f"python-{name}", report=False))

        train = partial(commands.train, quiet=True)
        run("warm-up", partial(train, max_steps=40))  # which imports PyTorch
        return {
            "plan": median(timed(plan) for _ in range(_PLANS)),
            "train": run("train", partial(train, **self.training)),  # type: ignore[arg-type]
            "optimise": run("optimize", commands.optimize),
            "evaluate": run("evaluate", partial(commands.evaluate, "follower")),
        } | self._training_step("python-train")

    def by_nodes(self) -> Seconds:
        """Each a whole launch, but for what a listener on the topics measures."""
        namespace = f"timing{os.getpid()}"
        launch = ["launch", "reacher.launch.xml", f"scenario:={self.scenario}"]
        launch += [f"namespace:={namespace}"]

        def timed(name: str, *arguments: str) -> float:
            return self._process(f"ros-{name}", "out:=", *launch, *arguments)

        following = "mode:=run", "run:=follower"
        seconds = {
            "train": timed("train", *(f"{key}:={value}" for key, value in self.training.items())),
            "optimise": timed("optimize", "mode:=optimize"),
            "evaluate": timed("evaluate", *following, "keep_running:=false"),
        } | self._training_step("ros-train")
        live = [*_HRL, *launch, *following, f"out:={self.folder / 'ros-live'}"]
        with subprocess.Popen(live, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as nodes:
            try:
                listener = (sys.executable, "-m", "hrl_abstraction.ros.latency")
                heard = _finished(*listener, self.scenario, namespace)
            finally:
                nodes.terminate()
        if heard.returncode:
            raise HrlError(f"the listener failed: {heard.stderr.strip()}")
        return seconds | json.loads(heard.stdout)

    def _process(self, name: str, out_prefix: str, *arguments: object) -> float:
        out, began = self.folder / name, time.perf_counter()
        done = _finished(*_HRL, *arguments, f"{out_prefix}{out}")
        if not (out / "summary.json").exists():
            raise HrlError(f"{name}: {done.stderr.strip()}")
        return time.perf_counter() - began

    def _training_step(self, name: str) -> Seconds:
        summary = load_run(self.folder / name).summary
        return {"training step": summary["seconds"] / summary["env_steps"]}


def _finished(*command: object) -> "subprocess.CompletedProcess[str]":
    words = list(map(str, command))
    try:
        return subprocess.run(words, capture_output=True, text=True, timeout=_LONGEST, check=False)
    except subprocess.TimeoutExpired:
        raise HrlError(f"{' '.join(words)}: took over {_LONGEST} s; give fewer --steps") from None
