"""Installs the committed tree as a user would, and runs it far from the checkout. `make test-install` runs these."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.engines import postgres

ROOT = Path(__file__).resolve().parents[2]
UV = Path(sys.executable).with_name("uv")
URL = ROOT.as_uri()
#: Nothing points at the checkout, and what one test has compiled serves the next.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
DAG = """
from airflow.sdk import DAG
from quartiles.airflow import QuartilesTaskGroup

with DAG("orders") as dag:
    QuartilesTaskGroup("size", project_dir={project!r}, executable={executable!r}, check="stop")
"""
both_origins = pytest.mark.parametrize("origin", ["wheel", "git"])


def run(*command, cwd, status=0, **variables):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Leaves exactly one extra's packages in the environment `name`, and returns the folder of its programs."""
    folder = tmp_path_factory.mktemp("environments")
    run(UV, "build", "--wheel", "--out-dir", folder, cwd=ROOT)
    addresses = {"wheel": next(folder.glob("*.whl")).as_uri(), "git": f"git+{URL}"}

    def install(origin, extra, *others, name="main"):
        run(UV, "venv", "--allow-existing", "--python", sys.executable, name, cwd=folder)
        options = ["--python", name, "--exact", "--constraint", ROOT / "constraints.txt"]
        run(UV, "pip", "install", *options, f"quartiles[{extra}] @ {addresses[origin]}", *others, cwd=folder)
        return folder / name / "bin"

    return install


@pytest.fixture
def orders(tmp_path):
    rows = [f"{number * 37 % 101},{number % 7}" for number in range(100)]
    (tmp_path / "orders.csv").write_text("\n".join(["amount,items", *rows]))
    return ["orders.csv", "--by", "amount,items:half", "--json"]


def start_project(programs, folder, origin, output=None):
    """A dbt project with the segmentation `size`, built. It takes the dbt package from where Python's came."""
    profile = {"target": "dev", "outputs": {"dev": output or {"type": "duckdb", "path": "shop.duckdb"}}}
    (folder / "models").mkdir()
    (folder / "dbt_project.yml").write_text("name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}\n")
    (folder / "profiles.yml").write_text(yaml.safe_dump({"shop": profile}))
    (folder / "models" / "orders.sql").write_text("select amount from generate_series(1, 100) as numbers(amount)")
    if origin == "git":
        revision = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        (folder / "packages.yml").write_text(yaml.safe_dump({"packages": [{"git": URL, "revision": revision}]}))
        run(programs / "dbt", "deps", cwd=folder)
    run(programs / "quartiles", "init", "size", "--model", "orders", "--by", "amount", cwd=folder)
    assert (folder / "vendor").exists() == (origin == "wheel")
    run(programs / "dbt", "build", cwd=folder)


@both_origins
def test_the_base_tags_files_and_frames_and_names_the_extras(install, origin, orders, tmp_path):
    programs = install(origin, "")
    assert not (programs / "dbt").exists()
    assert len(json.loads(run(programs / "quartiles", "cluster", *orders, cwd=tmp_path))["clusters"]) == 8
    script = (
        "import pandas, quartiles; f = pandas.DataFrame({'x': range(4)}); print(*quartiles.fit(f, 'x').tag(f).marker)"
    )
    assert run(programs / "python", "-c", script, cwd=tmp_path) == "Q1 Q2 Q3 Q4\n"

    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    needs = {"dbt": ["run"], "gx": ["check"], "demo": ["demo"], "compare": ["compare", *orders, "--k", 2]}
    for extra, command in needs.items():
        assert f"`{extra}` extra" in run(programs / "quartiles", *command, cwd=tmp_path, status=2)


def test_compare_scores_the_other_methods(install, orders, tmp_path):
    compared = json.loads(run(install("wheel", "compare") / "quartiles", "compare", *orders, "--k", 2, cwd=tmp_path))
    assert len(compared["methods"]) > 3


@both_origins
def test_dbt_builds_runs_and_reports(install, origin, tmp_path):
    programs = install(origin, "dbt")
    start_project(programs, tmp_path, origin)
    assert json.loads(run(programs / "quartiles", "run", "size", "--json", cwd=tmp_path))["version"] == 1
    run(programs / "quartiles", "report", "size", "--out", "size.html", cwd=tmp_path)
    assert "Q4" in (tmp_path / "size.html").read_text()


def test_the_base_works_beside_a_teams_own_dbt_and_adapter(install, tmp_path):
    programs = install("wheel", "", "dbt-core", "dbt-postgres")
    with postgres() as engine:
        start_project(programs, tmp_path, "wheel", {**engine["output"], "schema": "shop"})
        assert json.loads(run(programs / "quartiles", "run", "size", "--json", cwd=tmp_path))["version"] == 1


def test_gx_checks_and_airflow_runs_it_from_an_environment_without_dbt(install, tmp_path):
    programs, airflow = install("git", "gx"), install("wheel", "airflow", name="airflow")
    assert not (airflow / "dbt").exists()
    start_project(programs, tmp_path, "git")
    (tmp_path / "airflow" / "dags").mkdir(parents=True)
    dag = DAG.format(project=str(tmp_path), executable=str(programs / "quartiles"))
    (tmp_path / "airflow" / "dags" / "orders.py").write_text(dag)
    settings = {"AIRFLOW_HOME": str(tmp_path / "airflow"), "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
    run(airflow / "airflow", "db", "migrate", cwd=tmp_path, **settings)
    assert "state=success" in run(airflow / "airflow", "dags", "test", "orders", cwd=tmp_path, **settings)
    assert json.loads(run(programs / "quartiles", "check", "size", "--json", cwd=tmp_path))["success"]


def test_the_demo_runs_and_all_holds_what_it_needs(install, tmp_path):
    def packages(programs):
        return set(run(UV, "pip", "freeze", "--python", programs / "python", cwd=tmp_path).splitlines())

    programs = install("wheel", "demo")
    assert "2013-02-08" in run(programs / "quartiles", "demo", cwd=tmp_path)
    assert list((tmp_path / "quartiles-demo").rglob("*.duckdb"))
    assert packages(programs) < packages(install("wheel", "all"))
