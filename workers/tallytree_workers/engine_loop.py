"""The engine process: warms up, then performs each job that its worker sends."""

import logging
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from multiprocessing.connection import Connection
from time import monotonic

import pyarrow as pa
from redis import ConnectionError as StoreDown
from redis import TimeoutError as StoreSilent

from tallytree.cores import num_threads
from tallytree.errors import BackendError, InputError
from tallytree.jobs.context import Context
from tallytree.jobs.problem import Problem, logged_fault, storage_fault
from tallytree.jobs.record import JobSpec, Progress
from tallytree.jobs.settings import Settings
from tallytree.kernels import cuda
from tallytree.kernels.jit import NotSmall, renew_allowance
from tallytree.progress import Listener, listening
from tallytree.stored_format import LaterFormat
from tallytree_workers.engine import Died, Done, Failed, Outcome, Ready, TooLong
from tallytree_workers.interrupts import GIVE_WAY, GaveWay, giving_way
from tallytree_workers.launch import settle
from tallytree_workers.logs import start_logging
from tallytree_workers.tasks import perform, warm_up
from tallytree_workers.tasks.job import NotQuick

_PROGRESS_SECONDS = 0.1
# An engine that found its GPU unusable computes on the CPU, and after this long is restarted to try it again.
_GPU_RETRY_SECONDS = 60

log = logging.getLogger("tallytree.engine")


def _perform(spec: JobSpec, context: Context, quick: bool) -> Outcome:
    try:
        with giving_way():
            return perform(spec, context, quick)
    except (NotQuick, NotSmall, GaveWay):
        return TooLong()
    except InputError as error:
        return Failed(Problem.of_input(error))
    except BackendError as error:
        return Failed(Problem.of(HTTPStatus.SERVICE_UNAVAILABLE, str(error)), needs_restart=True)
    except MemoryError:
        return Failed(Problem.of_input(InputError("the job needs more memory than the worker has")))
    except (StoreDown, StoreSilent):
        return Died("the store out of reach")
    except LaterFormat as later:
        return Failed(Problem.of_later_format(later))
    except context.errors as error:
        log.warning(logged_fault(error), extra={"job": spec.id})
        return Failed(Problem.of(HTTPStatus.SERVICE_UNAVAILABLE, storage_fault(error)))
    except Exception as error:
        log.exception("a fault in tallytree", extra={"job": spec.id})
        detail = f"a fault in tallytree ({type(error).__name__}); the worker's log has the details"
        return Failed(Problem.of(HTTPStatus.INTERNAL_SERVER_ERROR, detail))


def _reporter(pipe: Connection) -> Listener:
    last_stage, last_time = "", 0.0

    def report(stage: str, fraction: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or monotonic() - last_time > _PROGRESS_SECONDS:
            last_stage, last_time = stage, monotonic()
            pipe.send(Progress(stage=stage, fraction=fraction))

    return report


def main(queue: str, pipe: Connection, stand_in: bool) -> None:
    signal.signal(GIVE_WAY, signal.SIG_IGN)  # it may come before the first job has begun
    context = Context(Settings(), "engine")
    start_logging(context.settings)
    pa.set_cpu_count(num_threads())  # Arrow does not know a container's limit
    if context.settings.warm_up and not stand_in:
        warm_up(gpu=queue == "gpu")
    settle()  # the compiler leaves many objects, and walking them would stall a short job
    retry_at = monotonic() + _GPU_RETRY_SECONDS
    with suppress(EOFError, BrokenPipeError):
        pipe.send(Ready())
        while True:
            spec = pipe.recv()
            if stand_in:
                renew_allowance(may_compile=queue != "quick")
            with listening(_reporter(pipe)):
                outcome = _perform(spec, context, quick=queue == "quick")
            if queue == "gpu" and isinstance(outcome, Done) and cuda.obstacle() and monotonic() > retry_at:
                outcome = replace(outcome, needs_restart=True)
            pipe.send(outcome)


if __name__ == "__main__":
    main(sys.argv[1], Connection(int(sys.argv[2])), sys.argv[3] == "1")
