"""The child process of an Airflow task. It opens the project once, and does all of that task's work."""

import logging
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import click

from quartiles import __version__
from quartiles.core.messages import decode, encode
from quartiles.errors import InputError, RunError

#: How long dbt gets to cancel its queries, once the task has gone.
GRACE_SECONDS = 3


class _Task(logging.Handler):
    """The task at the other end of the standard streams. It gets this process's log."""

    def __init__(self) -> None:
        super().__init__()
        self._messages: SimpleQueue[dict[str, Any]] = SimpleQueue()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self._listen, daemon=True).start()

    def read(self) -> dict[str, Any]:
        return self._messages.get()

    def tell(self, message: dict[str, Any]) -> None:
        with suppress(BrokenPipeError):  # the task has gone, and `_listen` is ending this process
            sys.stdout.buffer.write(encode(message))
            sys.stdout.buffer.flush()

    def send(self, channel: str, digest: dict[str, Any]) -> None:
        """Have the task send a digest, since the notifiers are Airflow's."""
        self.tell({"send": digest, "channel": channel})
        if failure := self.read()["failure"]:
            raise RunError(failure)

    def emit(self, record: logging.LogRecord) -> None:
        self.tell({"log": self.format(record), "level": record.levelno})

    def _listen(self) -> None:
        """Standard input closes when the task ends in any way, even by a signal that it cannot handle."""
        with os.fdopen(os.dup(0), "rb") as lines:
            for line in lines:
                self._messages.put(decode(line)[1])
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(GRACE_SECONDS)
        os._exit(1)


@click.command(hidden=True)
def step() -> None:
    """Do the work of one Airflow task. The operators call this, and it is no interface for other programs."""
    task = _Task()
    log = logging.getLogger("quartiles")
    log.setLevel(logging.INFO)
    log.addHandler(task)
    log.propagate = False
    request = task.read()
    try:
        _check_release(request.pop("release"))
        from quartiles.cli.steps import run_step

        task.tell({"result": run_step(request, task.send)})
    except (InputError, RunError) as error:
        task.tell({"error": str(error), "is_bad_input": isinstance(error, InputError)})
    except Exception:
        task.tell({"error": traceback.format_exc(), "is_bad_input": False})


def _check_release(release: str) -> None:
    if release != __version__:
        raise InputError(
            f"Airflow has quartiles {release}, and the command that `executable` names is {__version__}. "
            "Install the same release in both environments."
        )
