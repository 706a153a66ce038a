"""The examples in dags/ and dbt_project/. The demo's test runs the flights DAG through the storm."""

from datetime import datetime

import pytest
import yaml

from quartiles import bundled
from quartiles.demo.folder import DemoFolder
from quartiles.pipeline.scaffold import node_files
from quartiles.pipeline.segmentation import open_segmentation
from tests.airflow.runner import QUICK


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = DemoFolder(tmp_path_factory.mktemp("example"))
    folder.prepare()
    folder.load_flights()
    return folder


def load(dags, example, name):
    text = (example.dags / f"{name}.py").read_text() + QUICK
    return dags.load(text.replace('Path(__file__).resolve().parents[1] / "dbt_project"', repr(str(example.project))))


@pytest.mark.slow
def test_the_aircraft_dag_follows_each_aircraft_and_reclusters_each_quarter(example, dags):
    dag = load(dags, example, "aircraft")
    runs = [dags.run(dag, time) for time in (datetime(2013, 3, 31), datetime(2013, 4, 7))]

    assert [(run.run.state, run.states["recluster"]) for run in runs] == [
        ("success", "skipped"),
        ("success", "success"),
    ]
    with open_segmentation("aircraft", example.project) as aircraft:
        assert aircraft.tables.version() == 2
        assert {"data", "recluster"} <= set(aircraft.tables.select("flows")["cause"])


@pytest.mark.slow
def test_the_flights_dag_mails_its_alerts_when_it_has_an_address(example, dags, inboxes, monkeypatch):
    monkeypatch.setenv("FLIGHTS_MAIL_TO", "team@example.com")
    dag = load(dags, example, "flights")
    assert [dags.run(dag, datetime(2013, 2, day)).run.state for day in (1, 9)] == ["success"] * 2

    [(subject, page)] = inboxes.mail
    assert subject.startswith("[critical] flights") and "2013-02-08" in page and "missing" in page


@pytest.mark.parametrize(
    ("name", "model", "settings"),
    [
        (
            "flights",
            "departures",
            {
                "attributes": ["dep_delay", "arr_delay", "air_time", "distance"],
                "time": "flight_date",
                "every": "day",
                "slices": ["carrier", "origin"],
            },
        ),
        (
            "aircraft",
            "aircraft_activity",
            {"attributes": [{"column": "recency", "low_is_good": True}, "frequency", "miles"], "key": "tailnum"},
        ),
    ],
)
def test_the_files_are_those_that_init_writes_with_tests_added(name, model, settings):
    for path, text in node_files(bundled.ROOT / "dbt_project", name, f"ref('{model}')", settings).items():
        if path.suffix == ".yml":
            found = yaml.safe_load(path.read_text())
            tests = [node.pop("data_tests") for node in found["models"] if "data_tests" in node]
            assert tests and found == yaml.safe_load(text)
        else:
            assert path.read_text() == text
