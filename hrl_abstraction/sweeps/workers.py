"""Where jobs run: processes on this machine, or a Dask cluster."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool

from threadpoolctl import threadpool_limits

from hrl_abstraction.errors import HrlError, InputError
from hrl_abstraction.interrupts import stop_requested
from hrl_abstraction.sweeps.jobs import Job, Outcome, run_job

Results = Generator[tuple[Job, Outcome], None, None]
_POLL_SECONDS = 0.2
_CONNECT_SECONDS = 15


def run_locally(jobs: Sequence[Job], workers: int) -> Results:
    """Yield each job's outcome as it comes, until all are done or `stop_requested` is set.

    Each worker is a pool of its own, so that one that dies takes no other job with it.
    """
    waiting, idle = deque(jobs), [_new_worker() for _ in range(min(workers, len(jobs)))]
    busy: dict[futures.Future[Outcome], tuple[Job, futures.Executor]] = {}
    try:
        while (waiting or busy) and not stop_requested.is_set():
            while waiting and idle:
                job, worker = waiting.popleft(), idle.pop()
                busy[worker.submit(_run_on_one_thread, job)] = job, worker
            for future in futures.wait(busy, _POLL_SECONDS, futures.FIRST_COMPLETED).done:
                job, worker = busy.pop(future)
                died = isinstance(future.exception(), BrokenProcessPool)
                idle.append(_new_worker() if died else worker)
                yield job, Outcome(crash="its process died") if died else future.result()
    finally:
        for process in multiprocessing.active_children():
            process.kill()
            process.join()
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.shutdown()


def run_on_cluster(jobs: Sequence[Job], address: str, patience: float) -> Results:
    """As `run_locally`. Dask gives a lost worker's job to another.

    Args:
        patience: Seconds to go without any worker before giving up.
    """
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--cluster: no scheduler at {address} ({error}); check the address"
        ) from None
    with client:
        busy = {
            client.submit(_run_on_one_thread, job, pure=False, priority=-index): job
            for index, job in enumerate(jobs)
        }
        staffed_at = time.monotonic()
        while busy and not stop_requested.is_set():
            time.sleep(_POLL_SECONDS)
            if client.status != "running":
                raise HrlError(f"--cluster: lost the scheduler at {address}; go on with --resume")
            for future in [future for future in busy if future.done()]:
                try:
                    outcome = future.result(timeout=patience)
                except Exception as error:  # such as a job that has killed several workers
                    outcome = Outcome(crash=repr(error))
                yield busy.pop(future), outcome
                future.release()
            if client.scheduler_info()["workers"]:
                staffed_at = time.monotonic()
            elif time.monotonic() > staffed_at + patience:
                raise HrlError(f"--cluster: no worker for {patience:g} s; start some, and --resume")


def _run_on_one_thread(job: Job) -> Outcome:
    with threadpool_limits(1):
        return run_job(job)


def _new_worker() -> futures.Executor:
    return futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _detach)


def _detach() -> None:
    """Leave Ctrl-C to the parent, but end at once if the parent is killed."""
    os.setsid()

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
