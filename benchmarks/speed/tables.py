"""The tables that are timed: a key, and five attributes (two doubles, a decimal, a tied integer, a bigint)."""

ATTRIBUTES = ["a", "b", "c", "d", "e"]

#: For each shape, the attributes in terms of u1 to u5 (uniform from 0 to 1), the row number `id` and the rows `n`.
SHAPES = {
    "mixed": ["u1 * 100", "exp(u2 * 8)", "u3 * 10000", "floor(-2 * ln(1 - u4))", "u5 * 4e18"],
    "sorted": ["id + u1", "-id * 0.5", "id / 100.0", "floor(id * 12.0 / {n})", "id * 1000.0"],
    "clustered": [
        f"{scale} * (mod(cast(floor(id / 50000.0) as bigint) * {stride}, 97) + u{at})"
        for at, (scale, stride) in enumerate([(1, 31), (0.5, 17), (100, 53), (0.2, 7), (1e15, 71)], 1)
    ],
    "constant": ["1.5", "0", "9.99", "7", "42"],
    "tied": ["floor(u1 * 3)", "floor(u2 * u2 * 5)", "floor(u3 * 1.2)", "floor(u4 * 2)", "floor(u5 * 10)"],
    "heavy_tailed": [
        "1 / (1 - u1)",
        "power(1 - u2, -3)",
        "least(1 / (1 - u3), 1e9)",
        "least(1 / (1 - u4), 1e9)",
        "1e3 / (1 - u5 * 0.999999999)",
    ],
}

ROW_NUMBERS = {
    "duckdb": "select range as id from range({n})",
    "postgres": "select id from generate_series(0::bigint, {n} - 1) as id",
    "trino": "select a * 1000 + b as id "
    "from unnest(sequence(0, {n} / 1000 - 1)) as x(a), unnest(sequence(0, 999)) as y(b)",
    "spark": "select id from range({n})",
}


def create(sandbox, project, table, rows, shape="mixed", more=""):
    """`more` is SQL for further columns, each after a comma."""
    engine = sandbox.output["type"]
    double = sandbox.types.get("double", "double")
    types = [double, double, "decimal(12, 2)", "integer", "bigint"]
    columns = zip(SHAPES[shape], types, ATTRIBUTES, strict=True)
    typed = ", ".join(f"cast({value.format(n=rows)} as {type_}) as {name}" for value, type_, name in columns)
    uniform = ", ".join(f"random() as u{at}" for at in range(1, 6))
    numbers = f"select id, {uniform} from ({ROW_NUMBERS[engine].format(n=rows)}) as numbers"
    project.execute(f"create schema if not exists {sandbox.schema}")
    project.execute(f"drop table if exists {sandbox.schema}.{table}")
    project.execute(f"create table {sandbox.schema}.{table} as select id, {typed}{more} from ({numbers}) as drawn")
    if engine == "postgres":
        project.execute(f"analyze {sandbox.schema}.{table}")
    if engine == "duckdb":
        project.query("checkpoint")
