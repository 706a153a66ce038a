"""A real Airflow in a folder of its own: API server, scheduler and DAG processor, on loopback."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.engines import free_port

#: Each user's name is also a role of Airflow's simple auth manager.
USERS = ("admin", "user", "viewer")
#: `make test-oldest-airflow` names the Python of another environment, which has Airflow and no dbt.
PYTHON = os.environ.get("TEST_AIRFLOW_PYTHON", sys.executable)


class AirflowServer:
    """Write DAGs and set `env`, then `start`. Use it as a context manager, which ends what it started."""

    def __init__(self, home):
        self.home, self.port, self.processes = home, free_port(), {}
        self.url, self.password = f"http://127.0.0.1:{self.port}", secrets.token_hex(8)
        (home / "dags").mkdir(parents=True)
        (home / "passwords.json").write_text(json.dumps(dict.fromkeys(USERS, self.password)))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")} | {
            "PATH": f"{Path(PYTHON).parent}{os.pathsep}{os.environ['PATH']}",
            "NO_PROXY": "127.0.0.1",
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(32),
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__PARALLELISM": "2",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(f"{user}:{user}" for user in USERS),
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(home / "passwords.json"),
            "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "600",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def write_dag(self, name, text):
        (self.home / "dags" / f"{name}.py").write_text(text, encoding="utf-8")

    def cli(self, *arguments):
        done = subprocess.run(self._command(arguments), env=self.env, cwd=self.home, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, *, scheduler=True):
        """Without a scheduler, the DAGs are serialized once, and nothing runs."""
        self.cli("db", "migrate")
        self._spawn("api-server")
        if not scheduler:
            self.cli("dags", "reserialize")
        self.wait_for(self._is_up, "the API server")
        self.api = self.client("admin")
        if scheduler:
            self.start_scheduler()

    def start_scheduler(self):
        self._spawn("dag-processor")
        self._spawn("scheduler", "--skip-serve-logs")

    def client(self, user=None):
        """An HTTP client for the server's root, signed in as `user` if one is given."""
        client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        if user:
            answer = client.post("/auth/token", json={"username": user, "password": self.password})
            client.headers["Authorization"] = f"Bearer {answer.raise_for_status().json()['access_token']}"
        return client

    def call(self, method, path, **arguments):
        """Call the REST API as an admin."""
        answer = self.api.request(method, f"/api/v2{path}", **arguments)
        assert answer.is_success, answer.text
        return answer.json()

    def wait_for(self, condition, what, seconds=300):
        """Return the first true value of `condition()`."""
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            ended = [name for name, process in self.processes.items() if process.poll() is not None]
            assert not ended, f"{ended[0]} ended:\n{(self.home / f'{ended[0]}.log').read_text()[-3000:]}"
            assert time.monotonic() < deadline, f"Gave up waiting for {what}. The logs are in {self.home}."
            time.sleep(0.5)
        return found

    def _is_up(self):
        with suppress(httpx.TransportError), self.client() as client:
            return client.get("/api/v2/version").is_success

    def _command(self, arguments):
        return [PYTHON, "-m", "airflow", *map(str, arguments)]

    def _spawn(self, *arguments):
        with (self.home / f"{arguments[0]}.log").open("w") as log:
            self.processes[arguments[0]] = subprocess.Popen(
                self._command(arguments), env=self.env, cwd=self.home, stdout=log, stderr=log, start_new_session=True
            )
