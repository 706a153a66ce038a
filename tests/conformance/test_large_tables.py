"""Every way to rank a large table gives what sorting every value gives, whatever the data and whatever the sample."""

import random

import pytest

from benchmarks.speed import tables

COMPILED = "target/compiled/sandbox/models/s/s_boundaries.sql"
#: The plain ranking of `t.x`, and the queries that use a given sample, in brackets and in buckets.
RANKINGS = """
{% macro rankings(sample) %}
  {% set relation = api.Relation.create(none if target.type == 'spark' else target.database, target.schema, 't') %}
  {% set definition = quartiles._definition({'relation': relation, 'attributes': ['x:7']}, stateless=true) %}
  {% set definition = quartiles._with_columns(definition) %}
  {% set attribute = dict(definition.attributes[0], cuts=quartiles._version_cuts(7)) %}
  {% set search = {'attribute': attribute, 'source': quartiles._source(definition), 'groups': [], 'name': '{}_1'} %}
  {% set queries = {'brackets': quartiles._search_query([dict(search, sample=sample)])} %}
  {% for way, given in {'plain': none, 'buckets': sample}.items() %}
    {% set steps = quartiles._ranking_steps(dict(search, sample=given, rows=225)).rstrip(',') %}
    {% set quantiles = quartiles._quantile_steps([attribute]) %}
    {% do queries.update({way: 'with' ~ quantiles ~ steps ~ ' select * from neighbours_1'}) %}
  {% endfor %}
  {{ return(queries) }}
{% endmacro %}
"""


def create(sandbox, project, rows, shape="mixed", more=""):
    if sandbox.output["type"] not in tables.ROW_NUMBERS:
        pytest.skip("the benchmark has no SQL that makes its table on this engine")
    tables.create(sandbox, project, "t", rows, shape, more)


def fit(sandbox, project, selector="s_boundaries", rank_all_up_to=0):
    """Fit afresh, and return the compiled SQL."""
    project.execute(f"drop table if exists {sandbox.schema}.s_boundaries")
    project.build(selector, {"quartiles_rank_all_up_to": rank_all_up_to, "quartiles_as_of": "2020-01-01"})
    return (sandbox.dir / COMPILED).read_text()


def boundaries(sandbox, project):
    frame = project.query(f"select * from {sandbox.schema}.s_boundaries").drop(columns="written_at")
    return sorted(map(repr, frame.itertuples(index=False)))


def test_brackets_change_no_boundary(sandbox):
    shapes = ["mixed", "sorted", "constant", "heavy_tailed"] if sandbox.output["type"] == "duckdb" else ["clustered"]
    # Missing values that come in runs, dates, and a column that is mostly zero, besides the benchmark's columns.
    more = ", case when mod(id, 4000) < 3000 then id end as f"
    more += ", date '2020-01-01' + cast(mod(id * 7, 20000) as integer) * interval '1' day as g"
    more += ", case when u1 < 0.6 then 0 else u2 end as h"
    sandbox.define("s", "t", attributes=["a", "b:decile", "c:7", "d", "e:half", "f:3", "g", "h"])
    with sandbox.project() as project:
        for shape in shapes:
            create(sandbox, project, 30_000, shape, more)
            assert "An earlier statement" not in fit(sandbox, project, rank_all_up_to=10**9)
            plain = boundaries(sandbox, project)
            # A bracket misses now and then, and its attribute is then ranked in buckets.
            assert fit(sandbox, project).count("An earlier statement") >= 5
            assert boundaries(sandbox, project) == plain, shape
            assert len(plain) == 46


def test_buckets_change_no_boundary_or_marker_of_a_group(sandbox):
    # One large group, a null one, three that are too small, and one with a scale of its own and no value of `f`.
    more = ", case when id < 9 then 1 + mod(id, 3) when u1 < 0.6 then -1 when u1 < 0.9 then 0 end as shop"
    more += ", case when u1 < 0.9 then floor(u2 * 500) end as f"
    nan = f"cast('NaN' as {sandbox.types.get('double', 'double')})"
    more += f", case when u3 < 0.3 then {nan} when u1 < 0.9 then u4 else u4 * 1000 end as g"
    attributes = ["c:7", "d", "f", "g:half"]
    sandbox.define("s", "t", attributes=attributes, group_by=["shop"])
    tag = f"quartiles.tag({sandbox.source('t')}, {attributes}, group_by=['shop'], columns=['id'])"
    sandbox.write("models/tagged.sql", f"{{{{ config(materialized='table') }}}}{{{{ {tag} }}}}")
    with sandbox.project() as project:
        create(sandbox, project, 13_000, more=more)
        fits = []
        for limit in (0, 12_999, 10**9):
            compiled = fit(sandbox, project, "s_boundaries tagged", limit)
            assert all((f"group_cut_buckets_{n}" in compiled) == (limit < 10**9) for n in (1, 3, 4))
            assert ("group_wanted_rows_1" in compiled) == (limit == 0)
            fits.append([boundaries(sandbox, project), sandbox.rows(project, "tagged")])
    assert fits[0] == fits[1] == fits[2]
    assert len(fits[0][0]) == 4 * 21 - 5


def test_groups_are_sorted_in_memory_only_where_there_is_room(sandbox):
    if sandbox.output["type"] != "duckdb":
        pytest.skip("only DuckDB sorts groups in memory")
    sandbox.define("s", "t", attributes=tables.ATTRIBUTES, group_by=["shop"])
    with sandbox.project() as project:
        create(sandbox, project, 400_000, more=", id % 100 as shop")
        fits = []
        for limit in ("2GB", "115MB"):
            project.query(f"set memory_limit = '{limit}'; set threads = 1")
            assert ("list_reverse_sort" in fit(sandbox, project)) == (limit == "2GB")
            fits.append(boundaries(sandbox, project))
    assert fits[0] == fits[1]


def test_a_misleading_sample_never_gives_a_wrong_quantile(sandbox):
    """Brackets may lose some quantiles, and buckets none."""
    rng = random.Random(0)
    numbers = [round(rng.gauss(0, 20), rng.choice([0, 1, 1])) for _ in range(450)] + [0.0, -0.0] * 10
    values = [*map(repr, numbers), *["Infinity", "-Infinity", "NaN", None] * 7]
    sandbox.write("macros/rankings.sql", RANKINGS)

    def literal(number):
        return f"cast('{repr(number).replace('inf', 'Infinity')}' as {sandbox.types.get('double', 'double')})"

    def quantiles(query):
        frame = project.query(query).rename(columns={"low_text": "low", "high_text": "high"}).set_index("cut")
        assert frame.index.is_unique
        columns = ["low", "high", "excess", "rows_up_to", "value_rows", "all_rows"]
        return set(frame[columns].astype(float).fillna(1e9).itertuples())

    found = []
    with sandbox.project() as project:
        sandbox.create(project, "t", {"x": "double"}, [[value] for value in values])
        for attempt in range(12 if sandbox.output["type"] in ("duckdb", "postgres") else 2):
            ends = [-float("inf"), *sorted([*rng.sample(sorted(set(numbers) - {0}), 7), rng.choice([0.0, -0.0])])]
            ends = [*ends, float("inf")] if attempt % 3 == 0 else ends[1:]
            sample = {
                "brackets": [
                    {"low": literal(a), "high": literal(b)} for a, b in zip(ends[::2], ends[1::2], strict=True)
                ],
                "is_coarse": False,
                "is_tied": attempt % 2 == 1,
                "lowest": literal(ends[1]),
                "highest": literal(ends[-2]),
                "scale": 10 ** rng.uniform(-3, 3),
            }
            queries = project.macro("rankings", package=None, sample=sample)
            plain, in_brackets = quantiles(queries["plain"]), quantiles(queries["brackets"])
            assert quantiles(queries["buckets"]) == plain
            assert in_brackets <= plain
            found.append(len(in_brackets))
    assert max(found) > 0 and min(found) < len(plain) == 13
