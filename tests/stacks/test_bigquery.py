"""dbt-bigquery against Google's analyzer and reference evaluator. `make test-on-bigquery` runs these."""

import pytest

from tests.conformance.test_binning import test_the_cases_that_other_tools_get_wrong  # noqa: F401
from tests.conformance.test_state import test_an_entity_table_from_no_rows_through_a_recluster  # noqa: F401
from tests.support.engines import require_no_network
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="module")
def started():
    require_no_network()
    from tests.support.bigquery import stand_in

    with stand_in() as started:
        yield started


@pytest.fixture
def sandbox(started, tmp_path):
    return Sandbox(tmp_path / "project", **started[1])
