"""What every node does: start safely, own its signals, show that it lives, and end cleanly."""

import gc
import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import filelock
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from hrl_abstraction.errors import HrlError, InputError, InterruptError
from hrl_abstraction.interrupts import deferred_interrupts, stop_requested
from hrl_abstraction.ros.heartbeat import Heartbeat
from hrl_abstraction.ros.launcher import EXIT_NOTE
from hrl_abstraction.ros.network import network_settings
from hrl_abstraction.schema import Schema

Parameters = TypeVar("Parameters", bound=Schema)
_POLL_SECONDS = 0.1


class HrlNode(Node):  # type: ignore[misc]
    """A node that is spun by waiting on it, and whose waits all end.

    Attributes:
        status: What its diagnostics show. A `fault` entry makes them an error.
    """

    def __init__(self, name: str, namespace: str | None = None) -> None:
        super().__init__(
            name, namespace=namespace, automatically_declare_parameters_from_overrides=True
        )
        self.status: dict[str, object] = {}
        self._spinner: Any = SingleThreadedExecutor()
        self._spinner.add_node(self)

    def spin_quickly(self) -> None:
        """Change executor: the usual one rebuilds its wait set for each message, which is slow."""
        try:
            from rclpy.experimental import EventsExecutor
        except ImportError:  # early releases of Jazzy
            return
        self._spinner.remove_node(self)
        self._spinner = EventsExecutor()
        self._spinner.add_node(self)

    def destroy_node(self) -> None:
        """On Jazzy, a process crashes as it exits if a node or an EventsExecutor is left."""
        self._spinner.remove_node(self)
        self._spinner.shutdown()
        super().destroy_node()

    def read_parameters(self, schema: type[Parameters]) -> Parameters:
        """The node's parameters, checked. An empty one takes its default."""
        given = {name: p.value for name, p in self.get_parameters_by_prefix("").items()}
        ros_own = ("use_sim_time", "start_type_description_service", "qos_overrides")
        ours = {k: v for k, v in given.items() if v != "" and not k.startswith(ros_own)}
        return schema.parse(ours, "parameters")

    def listen(
        self, kind: type, topic: str, callback: Callable[[Any], None], qos: Any, raw: bool = False
    ) -> Any:
        """Subscribe. A message for which the callback raises InputError is reported and dropped.

        Args:
            raw: Hand over its bytes, which are quick to get and to measure.
        """

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except InputError as error:
                self.refuse(topic, error)

        return self.create_subscription(kind, topic, guarded, qos, raw=raw)

    def refuse(self, topic: str, error: InputError) -> None:
        """Say why a message is dropped."""
        self.status["last_refusal"] = complaint = f"ignored a message on {topic}: {error}"
        self.get_logger().error(complaint, throttle_duration_sec=1.0)

    def soon(self, job: Callable[[], None]) -> None:
        """Run it as a callback."""
        self._spinner.create_task(job)

    def spin_once(self, seconds: float = _POLL_SECONDS) -> None:
        """Run one callback, or wait this long for one. Raises InterruptError once told to stop."""
        if stop_requested.is_set():
            raise InterruptError("interrupted")
        self._spinner.spin_once(timeout_sec=seconds)

    def catch_up(self) -> None:
        """Hear the messages that are waiting, and wait for none."""
        last = self._spinner.create_task(lambda: None)  # which `spin_quickly` puts behind them
        while not last.done():
            self._spinner.spin_once(timeout_sec=_POLL_SECONDS)

    def spin_until(self, is_done: Callable[[], object], seconds: float) -> bool:
        """Run callbacks until the condition holds, and say whether it did in time."""
        deadline = time.monotonic() + seconds
        while not is_done():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self.spin_once(min(left, _POLL_SECONDS))
        return True

    def wait_for(self, is_done: Callable[[], object], seconds: float, complaint: str) -> None:
        """As `spin_until`, but raises an HrlError with the complaint if time runs out."""
        if not self.spin_until(is_done, seconds):
            raise HrlError(f"{complaint} in {self.get_namespace()} within {seconds:g} s")

    def serve(self, chore: Callable[[], None] = lambda: None) -> int:
        """Run callbacks, and the chore after each, until told to stop. Returns exit status 0."""
        spare_the_collector()
        try:
            while True:
                self.spin_once()
                chore()
        except InterruptError:
            return 0


def spare_the_collector() -> None:
    """Collect garbage now, and of these objects never again: it would stall a loop for periods."""
    gc.collect()
    gc.freeze()


@contextmanager
def tool_node(name: str, ros_arguments: Sequence[str] = ()) -> Iterator[HrlNode]:
    """A node that belongs to no experiment, and so outlives the death of any node in one.

    Within the block, Ctrl-C makes its waits raise InterruptError.
    """
    os.environ.update(network_settings(os.environ, rclpy.get_rmw_implementation_identifier()))
    # rclpy's own handler would end the context before the arm is stopped and the run saved.
    with deferred_interrupts():
        rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
        with ExitStack() as cleanup:
            cleanup.callback(rclpy.shutdown)
            node = HrlNode(name)
            cleanup.callback(node.destroy_node)
            yield node


def run_node(name: str, job: Callable[[HrlNode], int]) -> int:
    """Run a job as the only node of its name in its namespace, and return its exit status."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hrl_abstraction").setLevel(logging.INFO)
    try:
        with tool_node(name, sys.argv) as node, _sole_claim(node), Heartbeat(node):
            return job(node)
    except HrlError as error:
        if EXIT_NOTE in os.environ:  # `hrl launch` shows only the first node's, as the cause
            Path(os.environ[EXIT_NOTE]).write_text(str(error), "utf-8")
        else:
            print(f"{name}: {error}", file=sys.stderr)
        return error.exit_status


@contextmanager
def _sole_claim(node: HrlNode) -> Iterator[None]:
    """A lock refuses a twin before it can publish anything; discovery would be too late."""
    name = f"{node.context.get_domain_id()}{node.get_fully_qualified_name().replace('/', '.')}"
    lock = filelock.FileLock(Path(tempfile.gettempdir()) / f"hrl-{os.getuid()}-{name}.lock")
    try:
        claim = lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(
            f"namespace: an experiment is already running in {node.get_namespace()}; "
            "stop it, or give another with namespace:=NAME"
        ) from None
    with claim:
        yield
