"""No setting of a session changes a boundary or a marker."""

import pytest

from tests.conformance.test_binning import define, fit, markers

SETTINGS = {
    "postgres": ["set extra_float_digits = 0", "set datestyle = 'German, DMY'", "set timezone = 'America/Lima'"],
    "duckdb": ["set timezone = 'America/Lima'", "set default_null_order = 'nulls_first'"],
}
COLUMNS = {"id": "integer", "price": "real", "day": "date", "seen": "timestamptz", "rate": "double"}
PRICES = ["4.99", "9.99", "19.99", "29.99", "49.99"]
RATES = ["0.30000000000000004"] * 3 + ["0.3"] * 2


@pytest.fixture
def settings(sandbox, request):
    engine = request.config.getoption("--engine")
    if engine not in SETTINGS:
        pytest.skip("the tests know no such settings of this engine")
    return SETTINGS[engine]


def test_a_fit_and_a_view_give_the_same_markers_under_other_settings(sandbox, settings):
    sandbox.write(
        "macros/set.sql", "{% macro other_settings() %}{% do run_query(var('set', 'select 1')) %}{% endmacro %}"
    )
    rows = [[n, PRICES[n], f"2024-01-0{n + 1}", f"2024-02-0{n // 3 + 1} 01:00:00+00", RATES[n]] for n in range(5)]
    expected = ["Q1Q1C1C1", "Q1Q1C1C1", "Q2Q2C1C1", "Q3Q3C2C2", "Q4Q4C2C2"]
    define(sandbox, "t", ["price", "day", "seen:category", "rate:category"])
    model = next(sandbox.dir.glob("models/**/t_boundaries.sql"))
    model.write_text("{{ other_settings() }}" + model.read_text())
    tag = sandbox.dir / "models/t_tagged.sql"
    tag.write_text(tag.read_text().replace("'table'", "'view'"))
    with sandbox.project() as project:
        sandbox.create(project, "t", COLUMNS, rows)
        project.build("t_boundaries", {"set": "; ".join(settings)})
        fit(project, "t")
        for model in ("t_segments", "t_tagged"):
            assert markers(sandbox, project, model) == expected
            read = f"{'; '.join(settings)}; select marker from {sandbox.schema}.{model} order by id"
            assert list(project.query(read)["marker"]) == expected
        fitted = sandbox.rows(project, "t_boundaries", "upper_value", "token = 'Q1'")
        assert fitted == [("2024-01-02",), ("9.989999771118164",)]
        levels = sandbox.rows(project, "t_boundaries", "category", "token = 'C1'")
        assert levels == [("0.30000000000000004",), ("2024-02-01 01:00:00",)]
