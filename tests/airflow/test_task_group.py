import subprocess
import sys
from datetime import timedelta

import pytest
from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.sdk import DAG, TaskGroup

from quartiles.airflow import QuartilesTaskGroup, ReclusterRule, Route
from quartiles.errors import InputError
from tests.airflow.runner import dag_file

MAIL = Route("mail", SmtpNotifier(to="team@example.com"))


def test_parsing_a_dag_loads_no_heavy_library_and_needs_no_project():
    tasks = "QuartilesTaskGroup('any', project_dir=PROJECT, conn_id='absent', recluster=ReclusterRule(param='p'))\n"
    code = dag_file("any", "absent", tasks) + "import sys, quartiles.airflow.ui.pages; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "quartiles.airflow.task_group" in loaded
    assert not loaded & {"dbt", "duckdb", "pandas", "numpy", "great_expectations"}


def test_airflow_knows_the_provider():
    from airflow.providers_manager import ProvidersManager

    assert ProvidersManager().providers["quartiles"].data["name"] == "Quartiles"


def test_a_nested_group_takes_default_args_and_limits_its_dag_to_one_run():
    with DAG("any", default_args={"retries": 7}) as dag, TaskGroup("outer"):
        QuartilesTaskGroup("sizes", project_dir=".", recluster=ReclusterRule(param="refit"), approval=True)
    assert dag.max_active_runs == 1 and dag.params["refit"] is False
    assert {task.retries for task in dag.tasks} == {7}
    assert "'outer.sizes.preview'" in dag.get_task("outer.sizes.approve").body


@pytest.mark.parametrize(
    ("approval", "words"),
    [
        (True, "With no answer in 12 hours, the recluster is refused"),
        ({"defaults": "Approve", "response_timeout": timedelta(days=2)}, "in 2 days, the recluster goes ahead"),
        ({"defaults": None, "response_timeout": timedelta(minutes=90)}, "in 90 minutes, this task fails"),
        ({"response_timeout": None}, "wait until someone answers"),
    ],
)
def test_an_approval_says_what_silence_means(approval, words):
    with DAG("any") as dag:
        QuartilesTaskGroup("sizes", project_dir=".", recluster=ReclusterRule(param="refit"), approval=approval)
    assert words in dag.get_task("sizes.approve").body


@pytest.mark.parametrize(
    "wrong",
    [
        {"check": True},
        {"report": True},
        {"check_args": {"imports": "mine"}},
        {"approval": True},
        {"recluster": "@monthly"},
        {"routes": [MAIL.notifier]},
        {"routes": MAIL},
        {"routes": [MAIL, MAIL]},
    ],
)
def test_wrong_settings_fail_as_the_dag_is_parsed(wrong):
    with pytest.raises(InputError), DAG("any"):
        QuartilesTaskGroup("sizes", project_dir=".", **wrong)
