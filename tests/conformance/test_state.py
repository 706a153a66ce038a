"""The rules of state, and a run that alerts."""

import random
from datetime import datetime, timedelta

import pytest

from quartiles.pipeline.reclustering import preview
from quartiles.warehouse.record import StoredRecord

EVENTS = {"happened": "timestamp", "amount": "integer"}
ENTITIES = {"id": "integer", "amount": "integer"}


def day(number, hour=0):
    return datetime(2020, 1, 1, hour) + timedelta(days=number - 1)


def events(number, amounts):
    return [(day(number, 12), amount) for amount in amounts]


def periods(sandbox, project, name):
    return sandbox.rows(project, f"{name}_boundary_history", "version, dbt_valid_from, dbt_valid_to")


def test_an_entity_table_from_no_rows_through_a_recluster(sandbox):
    sandbox.define("s", "t", attributes=["amount"], key="id")
    with sandbox.project() as project:
        sandbox.create(project, "t", ENTITIES)
    with sandbox.open("s") as s:
        rows = lambda *args: sandbox.rows(s.project, *args)  # noqa: E731
        assert s.run(day(1)).version is None

        sandbox.create(s.project, "t", ENTITIES, [(1, 1), (2, 2), (3, 3), (4, 4)])
        assert s.run(day(2)).version == 1
        assert rows("s_segments", "id, marker, version") == [(1, "Q1", 1), (2, "Q2", 1), (3, "Q3", 1), (4, "Q4", 1)]

        sandbox.create(s.project, "t", ENTITIES, [(1, 10), (2, 20), (3, 30), (5, 40)])
        assert preview(s, day(3)).moved_rows == 3
        run = s.run(day(3), recluster=True)
        assert (run.version, [(verdict.batch, verdict.version) for verdict in run.verdicts]) == (2, [(day(3), 1)])
        assert rows("s_segments", "id, marker, version") == [(1, "Q1", 2), (2, "Q2", 2), (3, "Q3", 2), (5, "Q4", 2)]
        assert rows("s_moves", "entity_key, cause, from_marker, marker", "move_number > 1") == [
            *[("1", "data", "Q1", "Q4"), ("1", "recluster", "Q4", "Q1"), ("2", "data", "Q2", "Q4")],
            *[("2", "recluster", "Q4", "Q2"), ("3", "data", "Q3", "Q4"), ("3", "recluster", "Q4", "Q3")],
            ("4", "left", "Q4", None),
        ]
        assert s.build(day(4), recluster=True) == 2, "the same cuts add no version"

        sandbox.create(s.project, "t", ENTITIES, [(1, 7), (2, 8)])
        assert s.build(day(2), recluster=True) == 2, "an earlier as-of never refits"
        assert s.build(day(3), recluster=True) == 3
        if sandbox.has_snapshots:
            second = day(3) + timedelta(seconds=1)
            assert periods(sandbox, s.project, "s") == [(1, day(2), day(3)), (2, day(3), second), (3, second, None)]


def test_late_and_vanished_rows_correct_their_batch_as_a_rebuild_would(sandbox):
    sandbox.define("s", "t", attributes=["amount"], time="happened", lookback=2)
    early = events(1, [1, 2, 3, 4]) + events(2, [1, 2, 3, 4]) + [(None, 2)]
    with sandbox.project() as project:
        sandbox.create(project, "t", EVENTS, early + events(9, [1000] * 9))
    with sandbox.open("s") as s:
        s.run(day(3))
        assert s.tables.grid().attributes[0].boundaries == ("1.75", "2.5", "3.25"), "later rows are no part of the fit"
        late = early + events(1, [9]) + events(3, [5, 6])
        sandbox.create(s.project, "t", EVENTS, late + events(4, [1]))
        assert [verdict.rows for verdict in s.run(day(5)).verdicts] == [2, 1]
        sandbox.create(s.project, "t", EVENTS, late + events(5, [3]) + events(6, [None]))
        assert [verdict.rows for verdict in s.run(day(8)).verdicts] == [1, 1, 0]
        assert s.run(day(2)).verdicts == [], "an earlier as-of changes nothing"

        assert [verdict.rows for verdict in s.journal.verdicts()] == [2, 1, 1, 1, 0], "a verdict stands"
        assert StoredRecord(s.tables).latest().rows.tolist() == [5, 4, 2, 0, 1, 1, 0]
        stored = StoredRecord(s.tables)
        recent = stored.summaries(stored.builds[-1], stored.entries(stored.builds[-1])[-3:])
        assert list(recent.earlier.sizes(recent.earlier.revisions(99), "all").values()) == [5, 4, 2, 0]
        assert recent.earlier_markers
        models = ["s_segments", "s_clusters", "s_counts", "s_boundaries", "s_journal"]
        built = [sandbox.rows(s.project, model) for model in models]
        assert len(built[0]) == 14, "the row with no time is kept"
    assert sandbox.dbt("build", "--full-refresh", variables={"quartiles_as_of": "2020-01-08"}).success
    with sandbox.project() as project:
        assert [sandbox.rows(project, model) for model in models] == built


def test_empty_builds_and_compiles_work_on_a_fresh_database_and_lose_nothing(sandbox):
    sandbox.define("s", "t", attributes=["amount"], key="id")
    assert sandbox.dbt("compile").success
    with sandbox.project() as project:
        sandbox.create(project, "t", ENTITIES, [(1, 1), (2, 2), (3, 3), (4, 4)])
    assert sandbox.dbt("build", "--empty").success
    models = ["boundaries", "counts", "journal", "moves", "flows", *["boundary_history"] * sandbox.has_snapshots]
    with sandbox.open("s") as s:
        assert s.tables.version() is None
        assert s.run(day(1)).version == 1
        kept = [sandbox.rows(s.project, f"s_{model}") for model in models]
        assert all(kept)
    assert sandbox.dbt("build", "--empty", "--full-refresh", variables={"quartiles_recluster": "s"}).success
    assert sandbox.dbt("docs", "generate").success
    with sandbox.project() as project:
        assert [sandbox.rows(project, f"s_{model}") for model in models] == kept


def test_a_batch_outside_its_history_alerts_with_sql_for_its_rows(sandbox):
    """The column names and the categories are as awkward as the engine allows."""
    rng = random.Random(0)
    amount = "order total" if sandbox.output["type"] in ("trino", "spark") else 'Order "Total" {{ 6*7 }}'
    columns = {"when": "timestamptz", amount: "double", "marker": "varchar"}
    sandbox.define("s", "t", attributes=[amount, "marker:category"], time="when")
    levels = ["it's", "50% \\ off; --"]
    rows = [
        (f"{day(number, rng.choice([0, 23]))}+00:00", rng.uniform(10, 50) + 100 * (number == 15), rng.choice(levels))
        for number in range(1, 17)
        for _ in range(30)
    ]
    with sandbox.project() as project:
        sandbox.create(project, "t", columns, rows)
    with sandbox.open("s") as s:
        s.run(day(14))
        quiet, shifted, after = s.run(day(17)).verdicts
        assert [quiet.rows, shifted.rows, after.rows] == [30, 30, 30]
        assert not quiet.alerts
        assert {
            m[:2]
            for (m,) in sandbox.rows(
                s.project,
                "s_segments",
                "marker",
                "batch = timestamp '2020-01-15 00:00:00'"
                if sandbox.has_snapshots
                else "batch = timestamp_ntz '2020-01-15 00:00:00'",
            )
        } == {"Q4"}
        assert {level for (level,) in sandbox.rows(s.project, "s_segments", "source_marker")} == set(levels)
        assert shifted.alerts
        for alert in shifted.alerts:
            assert amount in alert.label
            assert len(s.project.query(alert.sql)) == alert.observed
        assert s.journal.verdicts() == [quiet, shifted, after]
        assert sandbox.rows(s.project, "s_alerts", "alert_id, status") == sorted(
            (alert.id, "resolved") for alert in shifted.alerts
        )
        assert s.run(day(17)).verdicts == []


def test_invalid_combinations_and_the_generic_tests(sandbox):
    sandbox.define(
        "s", "t", attributes=["a:half", "b"], segments={"both high": "H2H2", "b low": "FQ1"}, outlier_score=True
    )
    checks = {
        "empty_passes": "pattern_is_empty: {arguments: {pattern: H1H2}",
        "empty_fails": "pattern_is_empty: {arguments: {pattern: H2F}",
        "short_pattern_fails": "pattern_is_empty: {arguments: {pattern: H1}",
        "share_passes": "pattern_share: {arguments: {pattern: FQ4, min_share: 0.2, max_share: 0.3}",
        "share_fails": "pattern_share: {arguments: {pattern: H1F, max_share: 0.4}",
    }
    listed = "".join(f"\n      - quartiles.{check}, name: {name}}}" for name, check in checks.items())
    properties = sandbox.dir / "models/s/_s.yml"
    sandbox.write(properties, f"models:\n  - name: s_segments\n    data_tests:{listed}\n")
    with sandbox.project() as project:
        sandbox.create(
            project, "t", {"a": "integer", "b": "double"}, [(n, max(n, 40)) for n in range(80)] + [(0, None)]
        )
    results = sandbox.dbt("build").result
    assert {r.node.name: r.status for r in results if r.node.name in checks} == {
        name: "pass" if name.endswith("passes") else "fail" for name in checks
    }
    with sandbox.open("s") as s:
        s.build()
        invalid = s.tables.invalid_combinations(strong_only=False)
        assert set(invalid["marker"]) == {"H1Q3", "H1Q4"}, "ties leave Q2 unreachable"
        assert invalid["is_strong"].all()
        segments = s.project.query(f"select * from {sandbox.schema}.s_segments")
        assert segments["segment"].value_counts().to_dict() == {"b low": 41, "both high": 39, "incomplete": 1}
        last = segments.loc[segments["a"].idxmax()]
        assert (last["outlier_score"], last["outlier_attribute"]) == (pytest.approx(0.4055 + 0.7061, abs=1e-3), "b")
