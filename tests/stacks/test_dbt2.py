"""The package parses on dbt 2. `make test-dbt2` runs this. Its other commands download drivers, so none is run."""

import json
import shutil
import subprocess

import pytest

from quartiles import bundled
from quartiles.pipeline.scaffold import install_package
from tests.support.engines import require_no_network

DBT = bundled.ROOT / ".venv-dbt2" / "bin" / "dbt"
CHECKS = """
models:
  - name: tagged
    data_tests:
      - quartiles.pattern_is_empty: {arguments: {pattern: XF}}
      - quartiles.pattern_share: {arguments: {pattern: Q4F, max_share: 0.3}}
"""


def parse(folder):
    """Return what dbt said, and the parsed nodes by name, or None if it failed."""
    require_no_network()
    (folder / "packages.yml").unlink()  # dbt 2 would install the listed package again.
    done = subprocess.run([DBT, "parse", "--no-send-anonymous-usage-stats"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        return done.stdout + done.stderr, None
    nodes = json.loads((folder / "target" / "manifest.json").read_text())["nodes"]
    return done.stdout + done.stderr, {node["name"]: node for node in nodes.values()}


@pytest.mark.parametrize("engine", ["duckdb", "snowflake", "bigquery"])
def test_every_kind_of_node_parses(sandbox, engine):
    logins = {
        "duckdb": {"path": "warehouse.duckdb"},
        "snowflake": {"account": "none", "user": "test", "password": "test", "database": "test", "warehouse": "test"},
        "bigquery": {"method": "oauth-secrets", "token": "none", "project": "test"},
    }
    profile = {"target": "dev", "outputs": {"dev": {"type": engine, "schema": "main", **logins[engine]}}}
    sandbox.write("profiles.yml", json.dumps({"sandbox": profile}))
    attributes = ["amount:decile", {"name": "margin", "sql": "profit / amount"}, "plan:category"]
    calendar = {"every": "week", "week_start": "sunday", "time_zone": "Europe/Berlin", "holidays": "DE"}
    sandbox.define("events", "t", attributes=attributes, time="ordered_at", slices=["store"], **calendar)
    sandbox.define("entities", "t", attributes=attributes, key="id", group_by=["store"], segments={"big": "D9-10FF"})
    sandbox.write("models/tagged.sql", f"{{{{ quartiles.tag({sandbox.source('t')}, ['amount', 'items']) }}}}")
    applied = f"quartiles.apply(events(), ref('events_boundaries'), {sandbox.source('t')})"
    sandbox.write("models/applied.sql", f"{{{{ {applied} }}}}")
    sandbox.write("models/checks.yml", CHECKS)

    said, nodes = parse(sandbox.dir)
    assert nodes, said
    assert "warning" not in said.lower()
    for name in ("events_boundaries", "events_counts", "events_journal", "entities_moves"):
        assert nodes[name]["config"]["materialized"] == "quartiles_history"
    assert nodes["events_segments"]["config"]["materialized"] == "view"
    assert "quartiles_events" in nodes["events_boundary_history"]["tags"]
    assert "source.sandbox.raw.t" in nodes["events_counts"]["depends_on"]["nodes"]


def test_the_example_project_parses(tmp_path):
    folder = shutil.copytree(bundled.ROOT / "dbt_project", tmp_path / "example", ignore=lambda *_: ["dbt_packages"])
    install_package(folder)
    # The example's own profile finds its folder by a flag that only dbt Core has.
    profile = {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "warehouse.duckdb"}}}
    (folder / "profiles.yml").write_text(json.dumps({"nyc_flights": profile}))
    said, nodes = parse(folder)
    assert nodes, said


def test_a_wrong_definition_is_refused_in_the_packages_words(sandbox):
    sandbox.define("s", "t", attributes=["amount:percentile"])
    said, nodes = parse(sandbox.dir)
    assert nodes is None
    assert "quartiles: " in said
    assert "percentile" in said
