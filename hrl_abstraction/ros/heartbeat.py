"""Heartbeats and diagnostics, from a thread of their own so that a busy node still shows life."""

import threading
import time
import uuid
from typing import Any, Self

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String

from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.interrupts import stop_requested

PERIOD = 0.5  # s
SILENCE = 4.0  # s without a heartbeat, after which a node counts as dead


class Heartbeat:
    """Stops its node when another in the namespace dies, or an older twin runs on another host.

    Leaving the block then raises an error that says which. A node that ends in order says
    goodbye, and is not missed.
    """

    def __init__(self, owner: Any) -> None:
        self._owner, self._name = owner, owner.get_name()
        self._id, self._born = uuid.uuid4().hex, time.monotonic()
        self._heard: dict[tuple[str, str], float] = {}
        self._fault: HrlError | None = None
        self._ending = threading.Event()
        self._node = Node(
            f"_{self._name}_heartbeat",
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._beats = self._node.create_publisher(String, "heartbeat", 10)
        self._diagnostics = self._node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._node.create_subscription(String, "heartbeat", self._hear, 100)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()
        self._thread.join()
        self._beats.publish(String(data=f"{self._name} {self._id} goodbye"))
        if self._fault:
            raise self._fault

    def _run(self) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        self._node.create_timer(PERIOD, self._beat)
        while not self._ending.is_set():
            executor.spin_once(timeout_sec=0.1)

    def _beat(self) -> None:
        age = time.monotonic() - self._born
        self._beats.publish(String(data=f"{self._name} {self._id} {age:.3f}"))
        # Silence is counted in our own beats, so that a suspended laptop wakes to no alarm.
        for name, identity in self._heard:
            self._heard[name, identity] += PERIOD
            if self._heard[name, identity] > SILENCE:
                self._stop(HrlError(f"the {name} has died: no heartbeat for {SILENCE:g} s"))
        values = {key: str(value) for key, value in self._owner.status.copy().items()}
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if "fault" in values else DiagnosticStatus.OK,
            name=self._owner.get_fully_qualified_name(),
            message=values.pop("fault", "ok"),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _hear(self, message: String) -> None:
        match message.data.split():
            case [name, identity, "goodbye"]:
                self._heard.pop((name, identity), None)
            case [name, identity, _] if name != self._name:
                self._heard[name, identity] = 0.0
            case [_, identity, age] if identity != self._id and age.replace(".", "", 1).isdecimal():
                if float(age) > time.monotonic() - self._born:
                    where = self._node.get_namespace()
                    self._stop(InputError(f"namespace: {where} is in use; give another"))

    def _stop(self, fault: HrlError) -> None:
        self._fault = self._fault or fault
        stop_requested.set()
