"""The generic test that keeps an empty `alerts` view from passing for all clear."""

import pytest

from tests.support.orders import day, orders, with_bad_join

TESTS = """
  data_tests:
  - quartiles.no_open_alerts: {name: strict, arguments: {segmentation: s}}
  - quartiles.no_open_alerts: {name: lenient, arguments: {segmentation: s, max_unjudged_batches: 1}}
"""


@pytest.mark.slow
def test_it_fails_before_any_verdict_on_batches_without_one_and_on_an_open_alert(sandbox):
    rows = orders(33)
    sandbox.load_frame("orders", with_bad_join(rows, rows["day"] == day(32), 60))
    sandbox.define("s", "orders", attributes=["items", "amount"], time="day")
    properties = sandbox.dir / "models/s/_s.yml"
    properties.write_text(properties.read_text().replace("- name: s_alerts\n", f"- name: s_alerts{TESTS}"))

    def failing(built_until, judged_until=None):
        with sandbox.open("s") as s:
            s.build(day(built_until))
            if judged_until:
                s.judge(day(judged_until))
        results = sandbox.dbt("test").result
        assert {result.status for result in results} <= {"pass", "fail"}
        return {result.node.name: result.failures for result in results if result.failures}

    assert failing(30) == {"strict": 1, "lenient": 1}
    assert failing(31, judged_until=31) == {}
    assert failing(32) == {"strict": 1}
    assert failing(33, judged_until=33) == {"strict": 1, "lenient": 1}
    assert failing(34) == {"strict": 2, "lenient": 1}, "the day after the last rows has no verdict either"
