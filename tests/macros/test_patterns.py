"""The macros and the Python layer read patterns, and word bins, in the same way."""

from quartiles.core.labels import pattern_label
from quartiles.core.regions import covered_tokens

TOKENS = ["F", "X", "H1", "H2", "Q1", "Q5", "Q2-3", "Q3-2", "D1-3", "D9-11", "D10", "B2-5", "B6", "C0", "C1+2", "C1+9"]


def test_tokens_and_labels_agree(sandbox):
    category = {"column": "f", "grain": "category", "max_levels": 2}
    attributes = ["a:half", {"column": "b", "low_is_good": True}, "c:decile", "d:5", "e:6", category]
    sandbox.define("s", "t", attributes=attributes)
    columns = dict.fromkeys("abce", "integer") | {"d": "double", "f": "varchar"}
    rows = [(n, n * 7 % 100, max(n, 35), n % 9, n * 13 % 50 / 4 if n % 10 else None, n % 3) for n in range(200)]
    with sandbox.open("s") as s:
        sandbox.create(s.project, "t", columns, rows)
        s.build()
        grid = s.tables.grid()
        for in_sql, in_python in zip(s.definition.settings["attributes"], grid.attributes, strict=True):
            for token in TOKENS:
                covered = s.project.macro("_covered_tokens", attribute=in_sql, token=token)
                assert tuple(covered) == covered_tokens(in_python, token), (in_python.name, token)
        clusters = s.tables.clusters()
    assert [pattern_label(grid, marker) for marker in clusters["marker"]] == list(clusters["label"])
    assert pattern_label(grid, "FQ1FFFF") == "b in the best quarter (up to 24)"
