"""The real `quartiles` command as a task's child, with no Airflow around it."""

import logging
import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from quartiles.airflow.child import Child
from quartiles.cli.datasets import namespace
from quartiles.errors import InputError, RunError
from tests.airflow.shop import Shop, day

LOG = logging.getLogger(__name__)
BUILD = {"step": "build", "segmentation": "order_size", "as_of": str(day(40)), "project": {}, "triage": []}
BUILD["options"] = {"report": None}
#: A task that prints its child's log.
TASK = f"""
import pathlib, sys, types
from quartiles.airflow.child import Child
say = lambda *words: print(words[-1], flush=True)
Child(None, pathlib.Path(sys.argv[1]), {{}}, types.SimpleNamespace(log=say, info=say)).run({BUILD!r}, None)
"""


def script(folder, body):
    path = folder / "wrapper"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_wrapper_may_print_and_nothing_is_written_into_a_read_only_project(tmp_path, monkeypatch, caplog):
    shop = Shop(tmp_path / "dbt")
    shop.load()
    command = script(tmp_path, f'printf "$GREETING$PYTHONPATH"; exec {sys.executable} -m quartiles "$@"')
    monkeypatch.setenv("PYTHONPATH", "/airflow/site-packages")
    before, access = set(shop.dir.rglob("*")), os.access
    # Root may write anywhere, so the folder's mode would not do.
    monkeypatch.setattr(os, "access", lambda path, mode: (path, mode) != (shop.dir, os.W_OK) and access(path, mode))
    with caplog.at_level(logging.INFO):
        assert Child(command, shop.dir, {"GREETING": "hello"}, LOG).run(BUILD, None)["version"] == 1
    assert caplog.messages == ["hello", "Building the models of order_size.", "Version in force: 1."]
    assert set(shop.dir.rglob("*")) == before and "GREETING" not in os.environ


@pytest.mark.slow
def test_the_log_streams_and_the_child_ends_when_its_task_is_killed(tmp_path):
    shop = Shop(tmp_path)
    shop.load()
    shop.never_finish()
    with subprocess.Popen([sys.executable, "-c", TASK, shop.dir], stdout=-1, text=True) as task:
        assert task.stdout.readline() == "Building the models of order_size.\n"
        [child] = psutil.Process(task.pid).children()
        assert not psutil.wait_procs([child], 1)[0]
        task.kill()
    try:
        child.wait(10)
    except psutil.TimeoutExpired:
        is_over = child.status() == psutil.STATUS_ZOMBIE
        child.kill()
        assert is_over


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (None, InputError, "Cannot start .*absent: No such file"),
        (
            "echo No such command step; exit 2",
            RunError,
            "ended with status 2 before it gave a result.\nNo such command",
        ),
        ("kill -9 $$", RunError, "killed by signal 9"),
    ],
)
def test_a_command_that_gives_no_result_says_why(tmp_path, body, error, words):
    (tmp_path / "dbt_project.yml").touch()
    with pytest.raises(error, match=words):
        Child(script(tmp_path, body) if body else str(tmp_path / "absent"), tmp_path, {}, LOG).run(BUILD, None)


def test_two_releases_are_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "dbt_project.yml").touch()
    monkeypatch.setattr("quartiles.airflow.child.__version__", "9.9.9")
    with pytest.raises(InputError, match=r"Airflow has quartiles 9\.9\.9"):
        Child(None, tmp_path, {}, LOG).run(BUILD, None)


@pytest.mark.parametrize(
    "account", ["org-account", "org-account.eu-west-1", "xy12345", "xy12345.us-east-1", "xy12345.east-us-2.azure"]
)
def test_the_snowflake_namespace_is_that_of_the_dbt_integration(account):
    from openlineage.common.provider.snowflake import fix_account_name

    assert namespace("snowflake", SimpleNamespace(account=account)) == f"snowflake://{fix_account_name(account)}"
