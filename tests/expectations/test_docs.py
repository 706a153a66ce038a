import json
from datetime import datetime

from tests.support.manual import flights_project, run_examples


def test_the_examples_pass_on_the_flights_before_the_blizzard(tmp_path, monkeypatch):
    monkeypatch.chdir(flights_project(tmp_path, datetime(2013, 2, 8)).dir)
    (default, as_json, saved), variables = run_examples("great-expectations.md")

    assert [result.exit_code for result in (default, as_json, saved)] == [0, 0, 0]
    assert "4 of 4 checks passed" in default.stdout
    assert [check["success"] for check in json.loads(as_json.stdout)["checks"]] == [True] * 4
    assert "Calculating Metrics" not in default.output + saved.output
    assert "3 of 3 checks passed" in saved.stdout
    assert variables["result"].success
    assert len(variables["report"].checks) == 3

    [page] = tmp_path.glob("gx/uncommitted/data_docs/local_site/validations/**/*.html")
    for check in variables["report"].checks:
        assert check.expected in page.read_text()
        assert check.observed in page.read_text()
