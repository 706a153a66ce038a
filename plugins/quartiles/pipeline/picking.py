"""Choosing a replay's slices, when the user names none."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from quartiles.core.attributes import spelled_out
from quartiles.monitor.slices import Candidate, pick_slices
from quartiles.warehouse.interface import ROW_NUMBER
from quartiles.warehouse.local import LocalWarehouse, Relation

#: About this many rows are looked at.
SAMPLE_ROWS = 20_000
_SAMPLE = Relation("slice_sample")
#: A column follows the time if the batch explains more than this share of its variation.
_MOST_EXPLAINED = 0.5
#: Each value is summarized and judged in each batch. This keeps a year of hours to columns of few values.
_MOST_SLICE_BATCHES = 250_000


def picked_slices(warehouse: LocalWarehouse, rows: str, definition: Mapping[str, Any]) -> list[str]:
    """`rows` is a query for the source's `ROW_NUMBER`, its time column, and every column that could be a slice."""
    one_in = math.ceil(warehouse.query(f"select count(*) from ({rows})").to_numpy().item() / SAMPLE_ROWS)
    sample = f"select * exclude ({ROW_NUMBER}) from ({rows}) where hash({ROW_NUMBER}) % {one_in} = 0"
    warehouse.execute(f"create or replace table {_SAMPLE} as {sample}")
    given = {
        **definition,
        "name": _SAMPLE.identifier,
        "relation": _SAMPLE,
        "attributes": [f"{definition['time']}:category"],
    }
    given |= {"group_by": [], "slices": [], "monitor": {}}
    read = warehouse.calls.with_columns(definition=warehouse.calls.definition(given=given))
    attributes = (spelled_out(attribute).get("column", "") for attribute in definition["attributes"])
    taken = {name.lower() for name in (definition["time"], *attributes, *definition["group_by"])}
    names = [column.name for column in read["source_columns"] if column.name.lower() not in taken]
    candidates, batch = _candidates(warehouse, names), warehouse.calls.batch(definition=read)
    batches = warehouse.query(f"select count(distinct {batch}) from {_SAMPLE} as source").to_numpy().item()
    fitting = [each for each in candidates if each.values * batches <= _MOST_SLICE_BATCHES and pick_slices([each])]
    return pick_slices(candidate for candidate in fitting if not _follows_time(warehouse, candidate.name, batch))


def _candidates(warehouse: LocalWarehouse, names: Sequence[str]) -> list[Candidate]:
    """The columns that hold neither fractions nor dates. A file's are all text, so the values have to tell."""
    if not names:
        return []
    texts = (f"trim(cast({Relation(name)} as varchar))" for name in names)
    figures = warehouse.query(
        rf"""
        with cells as (
          select unnest(range({len(names)})) as place, unnest([{", ".join(texts)}]) as text from {_SAMPLE}
        ),
        distinct_cells as (select place, text, count(*) as row_count from cells group by all)
        select
          place, sum(row_count), count(*), max(length(text)),
          avg(regexp_full_match(text, '-?\d+(\.0)?')::int) > 0.5 as is_number
        from distinct_cells
        where text <> ''
        group by place
        having avg(regexp_full_match(text, '\W*\d+[-/.,:](0\d|[1-9])[\d\WT]*|[\[{{].*')::int) <= 0.2
        order by place
        """
    )
    return [Candidate(names[place], *others) for place, *others in figures.itertuples(index=False)]


def _follows_time(warehouse: LocalWarehouse, name: str, batch: str) -> bool:
    """A month or a weekday comes and goes by itself, and would pass for a slice that has stopped.

    This is Goodman and Kruskal's tau, from the chance that two rows share a value within a batch, and at large.
    """
    tau = warehouse.query(
        f"""
        with cells as (
          select {batch} as batch, source.{Relation(name)} as value, count(*)::double as n
          from {_SAMPLE} as source
          group by 1, 2
        ),
        batches as (select sum(n) as batch_rows, sum(n * (n - 1)) as pairs_alike from cells group by batch),
        shares as (select sum(n) / sum(sum(n)) over () as share from cells group by value),
        within as (select sum(pairs_alike) / sum(batch_rows * (batch_rows - 1)) as alike_within from batches),
        at_large as (select sum(share * share) as alike from shares)
        select (alike_within - alike) / (1 - alike) from within, at_large
        """
    )
    return bool(tau.to_numpy(dtype=float).item() > _MOST_EXPLAINED)
