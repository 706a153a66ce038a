"""One project, whose table goes wrong in a different way in each of several periods."""

import json
import sys
from datetime import date

import great_expectations as gx
import pandas as pd
import pytest
from click.testing import CliRunner

from quartiles.cli.main import quartiles
from quartiles.errors import InputError, RunError
from quartiles.expectations import checking, types
from quartiles.expectations.checking import run_checks
from quartiles.expectations.frame import read_measures
from tests.support.orders import day, orders, with_bad_join
from tests.support.sandbox import Sandbox

WAIT = "<i>wait $text"
FIT, EMPTY, STEADY, MOVE = (
    f"expect_{words}"
    for words in (
        "boundaries_to_fit_recent_data",
        "invalid_combinations_to_stay_empty",
        "invalid_combinations_to_hold_steady",
        "boundaries_to_move_little",
    )
)


def failed(report):
    return {check.name for check in report.checks if not check.success}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Usual until day 45, which has a bad join. From day 46, `wait` is three times as long."""
    sandbox, frame = Sandbox(tmp_path_factory.mktemp("project")), orders(74)
    frame = with_bad_join(frame, frame["day"] == day(45), 40)
    frame.loc[frame["day"] > day(45), "wait"] = frame["wait"] * 3 + 50
    sandbox.load_frame("orders", frame.rename(columns={"wait": WAIT}))
    sandbox.define("sizes", "orders", attributes=["items", "amount", WAIT], time="day")
    return sandbox


@pytest.fixture(scope="module")
def history(project):
    """The default suite's report, and the frame, at each stage."""
    stages = {}
    with project.open("sizes") as segmentation:
        with pytest.raises(InputError, match="no boundaries yet"):
            run_checks(segmentation)
        for stage, as_of in {"fitted": 30, "usual": 45, "bad join": 46, "drifted": 74, "reclustered": 74}.items():
            segmentation.build(day(as_of), recluster=stage == "reclustered")
            stages[stage] = run_checks(segmentation, docs_dir=project.dir / "docs"), read_measures(segmentation)
    return stages


@pytest.mark.parametrize(
    ("stage", "success", "failures"),
    [
        ("fitted", True, set()),
        ("usual", True, set()),
        ("bad join", False, {EMPTY, STEADY}),
        ("drifted", False, {FIT, STEADY}),
        ("reclustered", True, {MOVE}),
    ],
)
def test_the_default_suite(history, stage, success, failures):
    report, _ = history[stage]
    assert (report.success, failed(report)) == (success, failures)


def test_data_docs_keep_each_run_and_show_names_as_text(project, history):
    pages = [page.read_text() for page in sorted(project.dir.glob("docs/validations/**/*.html"))]
    assert len(pages) == len(history)
    assert "40 rows: " in pages[2]
    assert all("&lt;i&gt;wait $text" in page and "<i>wait" not in page for page in pages)


def validate(frame, expectation):
    source = gx.get_context(mode="ephemeral").data_sources.add_pandas("frames")
    batch = source.add_dataframe_asset("frame").add_batch_definition_whole_dataframe("whole")
    return batch.get_batch({"dataframe": frame}).validate(expectation)


@pytest.mark.parametrize(
    ("stage", "expectation", "success", "observed"),
    [
        ("bad join", types.ExpectInvalidCombinationsToStayEmpty(max_rows=40), True, 40),
        ("bad join", types.ExpectInvalidCombinationsToStayEmpty(max_rows=39), False, 40),
        ("drifted", types.ExpectBoundariesToFitRecentData(max_drift=0.7), True, pytest.approx(0.66, abs=0.02)),
        ("drifted", types.ExpectBoundariesToFitRecentData(attributes=["items"]), True, pytest.approx(0, abs=0.03)),
        ("drifted", types.ExpectInvalidCombinationsToHoldSteady(max_emptied=99), True, {"filled": 0, "emptied": 20}),
        ("reclustered", types.ExpectBoundariesToMoveLittle(attributes=["items"]), True, pytest.approx(0, abs=0.05)),
        ("bad join", types.ExpectClusterShareToBeBetween(pattern="Q1Q4F", max_share=0.007), False, 40 / 5600),
        (
            "usual",
            types.ExpectClusterShareToBeBetween(pattern="H1FF", min_share=0.4),
            True,
            pytest.approx(0.5, abs=0.03),
        ),
        ("drifted", types.ExpectClusterShareToBeBetween(pattern="Q1Q1Q1", min_share=0.01), False, 0),
    ],
)
def test_settings_and_observed_values(history, stage, expectation, success, observed):
    result = validate(history[stage][1], expectation)
    assert (result.success, result.result["observed_value"]) == (success, observed)


@pytest.mark.parametrize(
    "settings", [{"pattern": "Q1"}, {"pattern": "big", "max_share": 0.1}, {"pattern": "Q1", "max_share": 5}]
)
def test_a_share_that_could_check_nothing_is_refused(settings):
    with pytest.raises(ValueError, match="validation error"):
        types.ExpectClusterShareToBeBetween(**settings)


def test_a_metric_that_crashes_is_an_error():
    result = validate(pd.DataFrame({"amount": [1]}), types.ExpectBoundariesToFitRecentData())
    with pytest.raises(RunError, match="needs the data frame of"):
        checking.check_report([result])


@pytest.fixture
def check(project, history, tmp_path):
    """Save a suite, let `edit` change its JSON, and run the command on it."""

    def run(*expectations, edit=lambda text: text, name="own"):
        gx.get_context(mode="file", project_root_dir=tmp_path).suites.add(gx.ExpectationSuite("own", expectations))
        saved = tmp_path / "gx" / "expectations" / "own.json"
        saved.write_text(edit(saved.read_text()))
        arguments = [
            "check",
            "sizes",
            "--json",
            "--project-dir",
            project.dir,
            "--context-dir",
            tmp_path,
            "--suite",
            name,
        ]
        return CliRunner().invoke(quartiles, list(map(str, arguments)), catch_exceptions=False)

    return run


def assert_refused(result, status, words):
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr


def test_a_saved_suite_keeps_its_settings_and_a_critical_failure_exits_with_1(check):
    result = check(
        types.ExpectBoundariesToMoveLittle(max_move=0.25),
        types.ExpectInvalidCombinationsToHoldSteady(max_filled=3, severity="info"),
        gx.expectations.ExpectColumnMaxToBeBetween(column="drift", max_value=0.5),
    )
    move, steady, drift = json.loads(result.stdout)["checks"]
    assert result.exit_code == 1
    assert (move["success"], move["severity"], steady["severity"]) == (False, "critical", "info")
    assert "0.25" in move["expected"]
    assert "at most 3" in steady["expected"]
    assert (drift["name"], drift["observed"]) == ("expect_column_max_to_be_between(drift)", "0.0")


@pytest.mark.parametrize(
    ("change", "words"), [((MOVE, "expect_the_unknown"), "lost expect_the_unknown"), (("0.25", "-1"), "max_move")]
)
def test_a_suite_that_lost_an_expectation_is_an_error(check, change, words):
    expectations = types.ExpectBoundariesToMoveLittle(max_move=0.25), types.ExpectBoundariesToFitRecentData()
    assert_refused(check(*expectations, edit=lambda text: text.replace(*change)), 2, words)


@pytest.mark.parametrize(
    ("expectation", "words"),
    [
        (types.ExpectBoundariesToFitRecentData(attributes=["price"]), "no attribute 'price'"),
        (types.ExpectClusterShareToBeBetween(pattern="Q1", max_share=0.5), "needs one for each of 3"),
        (gx.expectations.ExpectColumnMaxToBeBetween(column="absent", max_value=1), "absent"),
    ],
)
def test_an_expectation_that_crashes_is_an_error(check, expectation, words):
    assert_refused(check(expectation), 1, words)


@pytest.mark.parametrize(
    ("options", "words"),
    [({}, "is empty"), ({"name": "other"}, "It has: own"), ({"edit": lambda text: text[:9]}, "cannot read the suite")],
)
def test_a_suite_that_checks_nothing_is_refused(check, options, words):
    assert_refused(check(**options), 2, words)


def test_a_folder_with_no_context_is_refused_and_left_alone(tmp_path):
    with pytest.raises(InputError, match=r"holds no great_expectations\.yml"):
        run_checks(None, context_dir=tmp_path, suite="own")
    assert not list(tmp_path.iterdir())


def test_the_command_names_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "great_expectations", None)
    with pytest.raises(InputError, match=r"pip install '\.\[gx\]'"):
        CliRunner().invoke(quartiles, ["check", "sizes"], catch_exceptions=False)


def test_an_entity_table(sandbox):
    frame = orders(10).assign(joined=[date.fromordinal(738_000 + number % 100) for number in range(2000)])
    sandbox.load_frame("people", frame)
    sandbox.define("kinds", "people", attributes=["items", "amount", "joined:half"], key="id")
    with sandbox.open("kinds") as segmentation:
        segmentation.build(day(0))
        assert failed(run_checks(segmentation)) == set()
        for number, (change, failures) in enumerate(
            [
                ("set amount = amount + 0.5 where id % 7 = 0", set()),
                ("set items = 10, amount = 90 where id < 30", {EMPTY, STEADY}),
                ("set joined = joined + 25", {FIT, EMPTY, STEADY}),
            ],
            1,
        ):
            segmentation.project.execute(f"update people {change}")
            segmentation.build(day(number))
            assert failed(run_checks(segmentation)) == failures
        segmentation.build(day(4), recluster=True)
        moves = read_measures(segmentation).set_index("name")["move"]
        assert moves["joined"] == pytest.approx(0.5, abs=0.02)  # 25 days, where the quartiles are 50 apart
