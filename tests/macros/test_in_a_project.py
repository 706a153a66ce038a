"""The package among a user's other dbt features."""

from datetime import datetime

import pytest

from quartiles.errors import InputError, RunError

pytestmark = pytest.mark.slow

COLUMNS = {"id": "integer", "amount": "integer"}
ROWS = [(n, n * 10) for n in range(1, 5)]
UNIT_TESTS = """
unit_tests:
  - name: tag_in_a_unit_test
    model: tagged
    given:
      - input: source('raw', 't')
        rows: [{id: 1, amount: 9}, {id: 2, amount: 1}, {id: 3, amount: null}]
    expect:
      rows: [{id: 1, marker: H2}, {id: 2, marker: H1}, {id: 3, marker: X}]
  - name: segments_in_a_unit_test
    model: s_segments
    given:
      - input: source('raw', 't')
        rows: [{id: 1, amount: 5}, {id: 2, amount: 6}]
      - input: ref('s_boundaries')
        rows: [{version: 3, group_key: all, attribute_number: 1, bin: 1, upper_value: '5'}]
    expect:
      rows: [{id: 1, marker: H1, version: 3}, {id: 2, marker: H2, version: 3}]
"""


def test_unit_tests_run_on_a_fresh_database(sandbox):
    sandbox.define("s", "t", attributes=["amount:half"])
    sandbox.write("models/tagged.sql", "{{ quartiles.tag(source('raw', 't'), attributes=['amount:half']) }}")
    sandbox.write("models/unit.yml", UNIT_TESTS)
    with sandbox.project() as project:
        sandbox.create(project, "t", COLUMNS, ROWS)
    results = {result.node.name: (result.status, result.message) for result in sandbox.dbt("build").result}
    assert (results["tag_in_a_unit_test"], results["segments_in_a_unit_test"]) == (("pass", None), ("pass", None))


def test_tag_follows_its_rows_in_a_view_and_reads_ephemeral_models_and_ctes(sandbox):
    source = sandbox.source("t")
    sandbox.write(
        "models/inner_rows.sql", f"{{{{ config(materialized='ephemeral') }}}} select * from {{{{ {source} }}}}"
    )
    sandbox.write("models/of_source.sql", f"{{{{ quartiles.tag({source}, ['amount'], bins=true) }}}}")
    sandbox.write("models/of_ephemeral.sql", "{{ quartiles.tag(ref('inner_rows'), ['amount']) }}")
    cte = (
        f"with source as (select * from {{{{ {source} }}}}), tagged as ({{{{ quartiles.tag('source', ['amount']) }}}})"
    )
    sandbox.write("models/of_cte.sql", f"{cte} select * from tagged")
    with sandbox.project() as project:
        sandbox.create(project, "t", COLUMNS, ROWS)
        project.build("+of_source +of_ephemeral +of_cte", {"quartiles_rank_all_up_to": 0})
        project.execute("update t set amount = -amount")
        for model in ("of_source", "of_ephemeral", "of_cte"):
            assert sandbox.rows(project, model, "id, marker") == [(1, "Q4"), (2, "Q3"), (3, "Q2"), (4, "Q1")]
        assert sandbox.rows(project, "of_source", "amount_bin", "id = 1") == [("Q4",)]


def test_a_column_called_marker_never_takes_the_place_of_ours(sandbox):
    sandbox.write("models/plain.sql", "select 1 as amount, 'mine' as marker, 'too' as source_marker")
    sandbox.write("models/hidden.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('plain') }}")
    for model in ("plain", "hidden"):
        sandbox.write(f"models/{model}_tagged.sql", f"{{{{ quartiles.tag(ref('{model}'), ['amount']) }}}}")
    with sandbox.project() as project:
        project.build("plain+")
        assert sandbox.rows(project, "plain_tagged", "marker, source_source_marker") == [("Q1", "mine")]
        assert sandbox.rows(project, "hidden_tagged", "marker") == [("Q1",)]


def test_a_source_that_is_a_file_keeps_its_types_and_one_that_is_absent_is_named(sandbox):
    sandbox.define("s", "t", attributes=["amount"])
    with sandbox.open("s") as s, pytest.raises(RunError, match="Build it first"):
        s.build()
    sandbox.write("t.csv", "amount\n" + "".join(f"{2**53 + n}\n" for n in range(4)))
    table = f"{{name: t, config: {{meta: {{external_location: {sandbox.dir / 't.csv'}}}}}}}"
    sandbox.write("models/sources.yml", f"sources: [{{name: raw, tables: [{table}]}}]")
    with sandbox.open("s") as s:
        s.build()
        assert sandbox.rows(s.project, "s_segments", "marker") == [("Q1",), ("Q2",), ("Q3",), ("Q4",)]


def test_an_unrelated_model_sends_no_query_of_the_package(sandbox):
    sandbox.define("s", "t", attributes=["amount"])
    sandbox.write("models/unrelated.sql", "select 1 as one")
    assert sandbox.dbt("build", "--select", "unrelated", "--log-level-file", "debug").success
    log = (sandbox.dir / "logs" / "dbt.log").read_text()
    assert '"node_id": "model.sandbox.unrelated"' in log
    assert '"node_id": "model.sandbox.s_' not in log
    assert "operation." not in log


def test_the_columns_that_are_described_exist(sandbox):
    sandbox.define("events", "t", attributes=["amount", "id:half"], time="day", columns=[])
    sandbox.define("entities", "t", attributes=["amount"], key="id", group_by=["day"], columns=[])
    with sandbox.project() as project:
        sandbox.create(project, "t", COLUMNS | {"day": "date"}, [(*row, "2020-01-01") for row in ROWS])
        for node in project.build("tag:quartiles_events tag:quartiles_entities"):
            built = {column for column in project.query(f"select * from {node}") if not column.startswith("dbt_")}
            described = {name for name, column in project.node(node).columns.items() if column.description}
            assert described == built if node.endswith(("_segments", "_flows")) else described <= built, node
            assert project.node(node).description


def test_a_column_that_changes_type_keeps_its_boundaries(sandbox):
    sandbox.define("s", "t", attributes=["amount"])
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", COLUMNS, ROWS)
        s.build(datetime(2020, 1, 1))
        for type_ in ("double", "decimal(9,2)"):
            sandbox.create(s.project, "t", {"id": "integer", "amount": type_}, [(1, "17.5"), (2, "17.51")])
            assert s.build(datetime(2020, 1, 2)) == 1
            assert sandbox.rows(s.project, "s_segments", "id, marker") == [(1, "Q1"), (2, "Q2")]
        sandbox.create(s.project, "t", {"id": "integer", "amount": "date"}, [(1, "2020-01-01")])
        with pytest.raises(InputError, match="'amount' was fitted as integer and is now date"):
            s.build(datetime(2020, 1, 3))
        assert s.run(datetime(2020, 1, 3), recluster=True).version == 2


def test_history_cannot_be_given_a_materialization_that_erases_it(sandbox):
    sandbox.define("s", "t", attributes=["amount"])
    sandbox.write("models/s/s_boundaries.sql", "{{ quartiles.boundaries(s()) }}{{ config(materialized='table') }}")
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", COLUMNS, ROWS)
        with pytest.raises(InputError, match="holds history"):
            s.build()
