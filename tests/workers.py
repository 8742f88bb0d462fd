"""Workers to kill, and a chunked operation that logs its steps and stalls where it is told to."""

import multiprocessing
import os
import random
import sys
from pathlib import Path
from time import monotonic, sleep

from samples import PLURALS
from wugd.jobs import workflows
from wugd.jobs.process import work
from wugd.messages import Message
from wugd.models import Model
from wugd.operations import Context, all_operations
from wugd.operations.admin.jobs import submit
from wugd.operations.base import chunked_operation
from wugd.operations.grammars.models import Saving

# Forked with the imports done, a worker starts in a tenth of the time.
_PROCESSES = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
if sys.platform != "win32":
    _PROCESSES.set_forkserver_preload(
        ["pytest", "psycopg", "wugd.jobs.worker", *{o.request.__module__ for o in all_operations()}]
    )


def until(condition, seconds=90):
    """Wait for something to be true, and return it."""
    deadline = monotonic() + seconds
    while not (value := condition()):
        assert monotonic() < deadline, "it never happened"
        sleep(0.02)
    return value


class DrawsRequest(Saving):
    log: str
    chunks: int = 6
    seed: int = 0
    pause: float = 0
    stall_at: str | None = None
    """A chunk's index, or "saved". It stalls there the first time, until the log says "go"."""
    break_at: str | None = None
    die_at: str | None = None


class Draws(Message):
    numbers: list[float]
    saved: str | None = None
    warnings: list[str] = []


def steps(log):
    return Path(log).read_text().split() if Path(log).exists() else []


def note(log, step):
    with Path(log).open("a") as file:
        file.write(f"{step}\n")


def _reach(step, request, context):
    is_first = step not in steps(request.log)
    note(request.log, step)
    if step == request.break_at:
        raise ZeroDivisionError("as asked")
    if step == request.die_at:
        os._exit(1)
    if step == request.stall_at and is_first:
        until(lambda: context.control.report("stalling", 0, None) or "go" in steps(request.log))
    sleep(request.pause)


def _draw(request, context, index):
    _reach(str(index), request, context)
    return Draws(numbers=[random.Random(f"{request.seed}/{index}").random()])


@chunked_operation(
    DrawsRequest, Draws, Draws, count=lambda r, _: r.chunks, part=_draw, rpc="", route=""
)
def draws(request, context, parts):
    result = Draws(numbers=[number for part in parts for number in part.numbers])
    request.save_model(Model.parse(PLURALS, "plurals"), result, context)
    _reach("saved", request, context)
    return result


def submit_draws(log, **fields):
    return submit(draws, DrawsRequest(log=str(log), **fields), None, Context()).job


def drawn_directly(**fields):
    return draws.run(DrawsRequest(log=os.devnull, **fields), Context()).numbers


def _work(environment, max_deaths):
    os.environ.clear()
    os.environ.update(environment)
    # Small enough for the tests' jobs to pass through it.
    workflows.WINDOW = 4
    workflows.MAX_DEATHS = max_deaths
    work([*all_operations(), draws], lambda: None)


class Workers:
    def __init__(self):
        self._started = []

    def start(self, max_deaths=workflows.MAX_DEATHS, **environment):
        arguments = os.environ | environment, max_deaths
        process = _PROCESSES.Process(target=_work, args=arguments, daemon=True)
        process.start()
        self._started.append(process)
        return process

    def kill_all(self):
        for process in self._started:
            process.kill()
            process.join()
