"""`init`, `run`, `alerts` and `merge`, as a user calls them in a project that has never had the package."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from quartiles.pipeline.scaffold import package_files

pytestmark = pytest.mark.slow

ORDERS = """
select n as id, date '2020-01-01' + cast(n // 50 as integer) as ordered_on, n % 7 as "It's {{ '{{ items }}' }}",
  n * 37 % 50 + case when n // 50 = 19 then 100 else 0 end as amount, 'x' as plan
from range(1000) as numbers(n)
"""
BY = "amount,It's {{ items }}:half:low"


@pytest.fixture
def project(sandbox):
    shutil.rmtree(sandbox.dir / "dbt_packages")
    (sandbox.dir / "packages.yml").unlink()
    sandbox.write("models/orders.sql", ORDERS)
    return sandbox


def files(project):
    found = [path for path in project.dir.rglob("*") if not {"target", "logs"} & set(path.parts)]
    return {path: path.is_file() and path.read_bytes() for path in found if path.suffix != ".duckdb"}


def test_from_init_to_a_muted_alert_and_named_segments(project):
    assert project.cli("init", "size", "--model", "orders", "--by", BY, "--time", "ordered_on").returncode == 0
    assert project.dbt("build", variables={"quartiles_as_of": "2020-01-18"}).success
    assert project.dbt("deps").success, "the package stays installed"

    run = json.loads(project.cli("run", "size", "--as-of", "2020-01-21", "--json").stdout)
    assert run["version"] == 1
    assert [(batch["batch"], len(batch["alerts"])) for batch in run["batches"]] == [
        ("2020-01-18", 0),
        ("2020-01-19", 0),
        ("2020-01-20", 1),
    ]
    (alert,) = run["batches"][-1]["alerts"]
    changes = ["--acknowledge", alert["id"], "--mute", alert["pattern"], "--until", "2021-01-01"]
    listed = json.loads(project.cli("alerts", "size", *changes, "--json").stdout)
    assert listed["alerts"] == [{**alert, "acknowledged": True, "muted": True}]
    assert [(mute["pattern"], mute["until"]) for mute in listed["mutes"]] == [(alert["pattern"], "2021-01-01")]

    merged = json.loads(project.cli("merge", "size", "--k", "3", "--json").stdout)
    with project.open("size") as s:
        s.build()
        built = s.project.query("select segment from size_segments")["segment"].value_counts().to_dict()
    assert built == {segment["name"]: segment["rows"] for segment in merged["segments"]}
    refused = project.cli("merge", "size", "--k", "2")
    assert (refused.returncode, "--replace" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "order", "--by", "amount"], "'order' which was not found"),
        (["--model", "orders", "--by", "amount,plan"], "'plan' has the type"),
    ],
)
def test_a_wrong_init_leaves_the_project_as_it_was(project, arguments, words):
    project.write("packages.yml", "# none yet\npackages: []\n")
    assert project.dbt("run").success
    before = files(project)
    refused = project.cli("init", "size", *arguments)
    assert (refused.returncode, words in refused.stderr, "Traceback" in refused.stderr) == (2, True, False)
    assert files(project) == before


def test_init_keeps_an_edited_file_and_run_names_an_unknown_segmentation(project):
    project.write("macros/size.sql", "{% macro mine() %}{% endmacro %}")
    before = files(project)
    refused = project.cli("init", "size", "--model", "orders", "--by", "amount")
    assert (refused.returncode, "size.sql exists" in refused.stderr, files(project)) == (2, True, before)
    refused = project.cli("run", "size")
    assert (refused.returncode, "no segmentation called 'size'" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine\npackages:\n",
        "packages: []",
        "packages: [{local: other}] # mine\n",
        "packages:\n- local: other # mine\nprojects: []\n",
        "packages:\n\n    # mine\n    - local: other",
    ],
)
def test_the_package_is_added_to_any_packages_file(project, text):
    project.write("packages.yml", text)
    written = package_files(project.dir)[project.dir / "packages.yml"]
    others = (yaml.safe_load(text) or {}).get("packages") or []
    assert yaml.safe_load(written)["packages"] == [{"local": "vendor/quartiles"}, *others]
    assert written.count("# mine") == text.count("# mine")


def test_help_loads_nothing_heavy():
    code = "import sys; from quartiles.cli.main import quartiles; quartiles(['--help'], standalone_mode=False); "
    code += "sys.exit(', '.join({'dbt', 'numpy', 'duckdb', 'airflow', 'great_expectations'} & set(sys.modules)) or 0)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "replay" in done.stdout
