"""The rules of binning, through `tag` and through stored boundaries."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from quartiles.core.regions import split_tokens
from tests.conformance.bin_cases import CASES
from tests.support import oracle


def define(sandbox, table, attributes, **settings):
    """The models `<table>_tagged`, `<table>_boundaries` and `<table>_segments`."""
    sandbox.define(table, table, attributes=attributes, **settings)
    arguments = "".join(f", {key}={value!r}" for key, value in settings.items())
    tag = f"quartiles.tag({sandbox.source(table)}, attributes={attributes!r}{arguments})"
    sandbox.write(f"models/{table}_tagged.sql", f"{{{{ config(materialized='table') }}}}{{{{ {tag} }}}}")


def fit(project, table, brackets=False):
    """`brackets` makes a small table take the way of a large one."""
    variables = {"quartiles_rank_all_up_to": 0} if brackets else {}
    project.build(f"{table}_boundaries {table}_segments {table}_tagged", variables)


def markers(sandbox, project, model):
    return [marker for _, marker in sorted(sandbox.rows(project, model, "id, marker"))]


@pytest.mark.parametrize("brackets", [False, True])
def test_the_cases_that_other_tools_get_wrong(sandbox, brackets):
    """Each case is a column, filled up with NULLs, which are no part of a fit."""
    for table, names in (("first", list(CASES)[:8]), ("second", list(CASES)[8:])):
        define(sandbox, f"{table}_cases", names)
        values = [[None if text == "-" else text for text in CASES[name][1].split()] for name in names]
        rows = [[row, *(column[row] if row < len(column) else None for column in values)] for row in range(9)]
        with sandbox.project() as project:
            sandbox.create(
                project, f"{table}_cases", {"id": "integer"} | {name: CASES[name][0] for name in names}, rows
            )
            fit(project, f"{table}_cases", brackets)
            for model in ("tagged", "segments"):
                columns = zip(*map(split_tokens, markers(sandbox, project, f"{table}_cases_{model}")), strict=True)
                found = {n: " ".join(tokens[: len(v)]) for n, v, tokens in zip(names, values, columns, strict=True)}
                assert found == {name: CASES[name][2] for name in names}


def test_frozen_boundaries_bin_later_values_and_say_what_each_bin_held(sandbox):
    define(sandbox, "t", ["spread", "tied", "plan:category", "paid:category"])
    columns = {"id": "integer", "spread": "integer", "tied": "integer", "plan": "varchar", "paid": "boolean"}
    fitted = [(1, 10, 0, "b", "true"), (2, 20, 0, "B", "true"), (3, 30, 0, "it's \\", "true")]
    fitted += [(4, 40, 0, "it's \\", "false"), (5, 50, 7, None, None)]
    with sandbox.project() as project:
        sandbox.create(project, "t", columns, fitted)
        fit(project, "t")
        assert markers(sandbox, project, "t_tagged") == ["Q1Q1C3C1", "Q1Q1C2C1", "Q2Q1C1C1", "Q3Q1C1C2", "Q4Q4XX"]
        later = [(at, value, value, "new", "false") for at, value in enumerate([-5, 10, 30, 31, 999])]
        sandbox.create(project, "t", columns, later)
        project.build("t_boundaries t_segments")
        assert markers(sandbox, project, "t_segments") == ["Q1Q1C0C2", "Q1Q4C0C2", "Q2Q4C0C2", "Q3Q4C0C2", "Q4Q4C0C2"]
        assert sandbox.rows(project, "t_boundaries", "token, is_reachable, label", "attribute = 'tied'") == [
            ("Q1", True, "tied in the bottom 80% (up to 0)"),
            ("Q2", False, "tied where the fit had no rows (above 0, up to 0)"),
            ("Q3", False, "tied where the fit had no rows (above 0, up to 0)"),
            ("Q4", True, "tied in the top fifth (above 0)"),
            ("X", True, "tied missing"),
        ]


def random_value(rng, type_, reach):
    """`reach` runs from heavy ties to values that differ only in their last digit."""
    step = rng.randint(-reach, reach)
    if rng.random() < 0.1:
        return "NaN" if type_ == "double" and rng.random() < 0.5 else None
    return {
        "integer": lambda: str(step),
        "bigint": lambda: str(2**62 + step),
        "decimal(30,4)": lambda: f"{Decimal(step).scaleb(-4) * rng.choice([1, 10**15]):.4f}",
        "double": lambda: repr(rng.choice([0.1 * step, 1 + step * 2.0**-52, step * 1e-30])),
        "date": lambda: str(date(1970, 1, 1) + timedelta(days=step % 40_000 - 3)),
        "timestamp": lambda: str(datetime(1970, 1, 1) + timedelta(microseconds=step * rng.choice([1, 999_983]))),
    }[type_]()


@pytest.mark.parametrize(("seed", "groups"), [(1, 1), (2, 40)])
def test_random_tables_agree_with_exact_fractions(sandbox, seed, groups):
    rng = random.Random(seed)
    types = ["integer", "bigint", "decimal(30,4)", "double", "date", "timestamp", "integer", "double"]
    bins = rng.sample([2, 3, 4, 5, 6, 7, 9, 10], 8) if groups > 1 else rng.sample([2, 3, 4, 4, 6, 7, 8, 10], 8)
    names = [f"a{number}" for number in range(8)]
    grouping = {"group_by": ["g"], "min_group_rows": 3} if groups > 1 else {}
    define(sandbox, "t", [f"{name}:{count}" for name, count in zip(names, bins, strict=True)], **grouping)
    columns = {"id": "integer", "g": "integer"} | dict(zip(names, types, strict=True))

    def table(group_ids):
        reaches = {g: rng.choice([2, 30, 10**6]) if groups > 1 else 30 for g in group_ids}
        members = [g for g in group_ids for _ in range(rng.randint(1, 14) if groups > 1 else 58)]
        return [[at, g, *(random_value(rng, t, reaches[g]) for t in types)] for at, g in enumerate(members)]

    fitted, later = table([None, *range(1, groups)]), table([None, *range(1, groups + 1)])

    def cuts(group, position):
        values = {row[0]: oracle.exact(types[position], row[2 + position]) for row in fitted}
        own = [values[row[0]] for row in fitted if row[1] == group and values[row[0]] is not None]
        return oracle.quantiles(own if grouping and len(own) >= 3 else values.values(), bins[position])

    def expected(rows):
        all_cuts = {(g, at): cuts(g, at) for g in {row[1] for row in rows} for at in range(8)}
        return [[oracle.token(oracle.exact(types[at], r[2 + at]), all_cuts[r[1], at]) for at in range(8)] for r in rows]

    with sandbox.project() as project:
        sandbox.create(project, "t", columns, fitted)
        fit(project, "t", brackets=True)
        for model in ("t_tagged", "t_segments"):
            assert list(map(split_tokens, markers(sandbox, project, model))) == expected(fitted)

        stored = sandbox.rows(project, "t_boundaries", "attribute_number, bin, boundary", "group_key = 'all'")
        for number, bin_, boundary in stored:
            if boundary is not None:
                type_, true = types[int(number) - 1], cuts("all", int(number) - 1)[int(bin_) - 1]
                last_digit = {"double": abs(true) / 2**48, "date": 1, "timestamp": 1}.get(type_, Fraction(1, 10**6))
                assert abs(oracle.exact(type_, boundary) - true) <= last_digit

        sandbox.create(project, "t", columns, later)
        project.build("t_segments")
        # A later float can equal a rounded boundary, and then goes to the lower bin.
        exact_types = [at for at, type_ in enumerate(types) if type_ != "double"]
        found = list(map(split_tokens, markers(sandbox, project, "t_segments")))
        assert [[row[at] for at in exact_types] for row in found] == [
            [r[at] for at in exact_types] for r in expected(later)
        ]


@pytest.mark.parametrize("brackets", [False, True])
def test_a_line_break_in_a_name_or_a_level_stays_as_it_is(sandbox, brackets):
    define(sandbox, "t", ["net\namount:half", "plan:category"])
    with sandbox.project() as project:
        columns = {"id": "integer", "net\namount": "integer", "plan": "varchar"}
        sandbox.create(project, "t", columns, [[n, n, "a\nb"] for n in range(4)])
        fit(project, "t", brackets)
        project.build("t_counts")
        for model in ("t_segments", "t_tagged"):
            assert markers(sandbox, project, model) == ["H1C1", "H1C1", "H2C1", "H2C1"]
        assert sandbox.rows(project, "t_counts", "marker, row_count", "kind = 'cluster'") == [("H1C1", 2), ("H2C1", 2)]


@pytest.mark.parametrize("grouping", [{}, {"group_by": ["shop"], "min_group_rows": 3}])
def test_a_change_of_a_numbers_type_moves_no_row(sandbox, grouping):
    unlimited = "numeric" if sandbox.output["type"] == "postgres" else "decimal(38,33)"
    changes = [("bigint", unlimited), (unlimited, "decimal(16,2)"), ("decimal(9,2)", "double")]
    changes += [("double", "decimal(9,2)"), ("decimal(9,2)", "integer"), ("integer", "decimal(9,1)")]
    names = [f"a{number}" for number in range(len(changes))]
    define(sandbox, "t", [f"{name}:3" for name in names], **grouping)
    whole, cents = [-7, -2, 1, 1, 1, 4, 9, 30], ["-0.07", "0.10", "0.10", "0.10", "0.30", "4.99", "4.99", "9.99"]
    rows = [[at, at % 2, w, c, c, c, w, w] for at, (w, c) in enumerate(zip(whole, cents, strict=True))]
    found = []
    with sandbox.project() as project:
        for types in zip(*changes, strict=True):
            sandbox.create(
                project, "t", {"id": "integer", "shop": "integer"} | dict(zip(names, types, strict=True)), rows
            )
            project.build("t_boundaries t_segments")
            found.append(sandbox.rows(project, "t_segments", "id, marker, version"))
    assert found[0] == found[1]
    assert len({marker for _, marker, _ in found[0]}) >= 3


def test_a_numeric_with_very_many_decimals_stays_below_its_own_cut(sandbox, request):
    if request.config.getoption("--engine") != "postgres":
        pytest.skip("only Postgres has such a type, and only its own SQL knows it")
    define(sandbox, "t", ["ratio"])
    values = [f"{whole}.{'3' * 60}" for whole in (-2, -1, 0, 1, 2)]
    with sandbox.project() as project:
        sandbox.create(project, "t", {"id": "integer", "ratio": "numeric"}, list(enumerate(values)))
        fit(project, "t")
        assert markers(sandbox, project, "t_segments") == ["Q1", "Q1", "Q2", "Q3", "Q4"]
