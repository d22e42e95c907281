"""A service such as `reset`, whose answer waits for a slow move while the guard's loop goes on."""

import threading

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

_POLL_SECONDS = 0.1


class ResetService:
    """It waits in a thread of its own: a waiting coroutine starves rclpy's subscriptions.

    Attributes:
        is_asked: Whether a caller is waiting for `answer`.
    """

    def __init__(self, namespace: str, name: str = "reset") -> None:
        self.is_asked, self._is_open = False, True
        self._answer, self._answered = Trigger.Response(), threading.Event()
        self._node = Node(
            f"_bridge_{name}",
            namespace=namespace,
            use_global_arguments=False,
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._node.create_service(Trigger, name, self._serve)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def answer(self, success: bool, message: str) -> None:
        self._answer, self.is_asked = Trigger.Response(success=success, message=message), False
        self._answered.set()

    def close(self) -> None:
        """Refuse whoever still waits."""
        self._is_open = False
        self._thread.join()

    def _run(self) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        while self._is_open:
            executor.spin_once(timeout_sec=_POLL_SECONDS)

    def _serve(self, _request: Trigger.Request, _response: Trigger.Response) -> Trigger.Response:
        self._answered.clear()
        self.is_asked = True
        while self._is_open:
            if self._answered.wait(_POLL_SECONDS):
                return self._answer
        return Trigger.Response(success=False, message="the bridge is ending")
