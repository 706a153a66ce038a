"""A bracketed fit gives what ranking every row gives, whatever the order and shape of the data."""

from benchmarks.speed import tables


def test_brackets_change_no_boundary(sandbox):
    shapes = list(tables.SHAPES) if sandbox.output["type"] == "duckdb" else ["clustered"]
    # Missing values that come in runs, and times, besides the benchmark's columns.
    more = ", case when mod(id, 40000) < 30000 then id end as f, date '2020-01-01' as g"
    sandbox.define("s", "t", attributes=["a", "b:decile", "c:7", "d", "e:half", "f:3", "g"])
    with sandbox.project() as project:
        for shape in shapes:
            tables.create(sandbox, project, "t", 150_000, shape, more)
            fits = []
            for limit in (0, 10**9):
                project.execute(f"drop table if exists {sandbox.schema}.s_boundaries")
                project.build("s_boundaries", {"quartiles_rank_all_up_to": limit, "quartiles_as_of": "2020-01-01"})
                fits.append(sandbox.rows(project, "s_boundaries"))
                compiled = (sandbox.dir / "target/compiled/sandbox/models/s/s_boundaries.sql").read_text()
                assert ("union all select 'all', null" in compiled) == (limit == 0)
            assert fits[0] == fits[1], shape
            assert len(fits[0]) == 41
