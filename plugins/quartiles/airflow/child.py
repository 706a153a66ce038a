"""Running the `quartiles` command as a task's child, so that dbt never shares Airflow's process or environment."""

import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from quartiles import __version__
from quartiles.core.messages import decode, encode
from quartiles.errors import InputError, RunError, no_project

#: Sends a digest to a channel, and returns what went wrong, or None.
Send = Callable[[str, dict[str, Any]], str | None]
#: The child ends by itself sooner than this after its standard input closes.
_STOP_SECONDS = 4
#: How long the child gets to exit in peace, once it has given its result.
_EXIT_SECONDS = 30


class Child:
    """One step of a segmentation, in `project_dir` and with `variables` added to this process's environment."""

    def __init__(self, executable: str | None, project_dir: Path, variables: Mapping[str, str], log: Any) -> None:
        if not (project_dir / "dbt_project.yml").is_file():
            raise no_project(project_dir, "project_dir")
        # -P keeps the project's folder out of the import path.
        self._command = [executable] if executable else [sys.executable, "-P", "-m", "quartiles"]
        # Managed Airflow names its own packages in these, and another environment must not import them.
        hidden = ("PYTHONPATH", "PYTHONHOME") if executable else ()
        self._environment = {name: value for name, value in os.environ.items() if name not in hidden} | dict(variables)
        self._project_dir, self._log = project_dir, log
        self._process: Any = None

    def run(self, request: dict[str, Any], send: Send) -> dict[str, Any]:
        """Return the step's result, or raise its error. Its log joins the task's as it is written."""
        _release_duckdb()
        with tempfile.TemporaryDirectory(prefix="quartiles-") as scratch:
            self._start(scratch)
            try:
                self._write({**request, "release": __version__})
                outcome = self._converse(send)
            finally:
                self.stop()
                self._process.stdout.close()
        if "error" in outcome:
            raise (InputError if outcome["is_bad_input"] else RunError)(outcome["error"])
        return outcome["result"]

    def stop(self) -> None:
        """Closing the child's input ends it, even behind a wrapper script, and lets dbt cancel its queries first."""
        if self._process is None:
            return
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait(_STOP_SECONDS)

    def _start(self, scratch: str) -> None:
        is_read_only = not os.access(self._project_dir, os.W_OK)
        places = dict.fromkeys(("DBT_TARGET_PATH", "DBT_LOG_PATH"), scratch) if is_read_only else {}
        try:
            self._process = subprocess.Popen(
                [*self._command, "step"],
                cwd=self._project_dir,
                env=places | self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(
                f"Cannot start {self._command[0]}: {error.strerror}. Give `executable` the path of the `quartiles` "
                "command in the environment that has dbt."
            ) from None

    def _converse(self, send: Send) -> dict[str, Any]:
        last_printed: deque[str] = deque(maxlen=10)
        for printed, message in map(decode, self._process.stdout):
            if printed:
                self._log.info("%s", printed)
                last_printed.append(printed)
            if "log" in message:
                self._log.log(message["level"], "%s", message["log"])
            elif "send" in message:
                self._write({"failure": send(message["channel"], message["send"])})
            elif message:
                # The output's end may never come: a wrapper script can leave a tunnel running, which shares it.
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_EXIT_SECONDS)
                return message
        status = self._process.wait()
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise RunError("\n".join([f"{self._command[0]} {how} before it gave a result.", *last_printed]))

    def _write(self, message: dict[str, Any]) -> None:
        with suppress(BrokenPipeError):  # the child has ended, and its output says why
            self._process.stdin.write(encode(message))
            self._process.stdin.flush()


def _release_duckdb() -> None:
    """`airflow dags test` runs all tasks in one process, where an earlier one may have run dbt, as Cosmos does.

    dbt then keeps its DuckDB file locked, and the child would wait for it in vain. This never imports dbt.
    """
    if connections := sys.modules.get("dbt.adapters.duckdb.connections"):
        connections.DuckDBConnectionManager.close_all_connections()
