"""`quartiles alerts`, on a dbt project with two segmentations of which one has an open alert."""

import json

import pytest
from click.testing import CliRunner

from quartiles.cli.main import quartiles
from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation, run_all
from tests.incidents.shop import day, days, sales
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="module")
def alerts(tmp_path_factory):
    sandbox, frame = Sandbox(tmp_path_factory.mktemp("project")), sales(days(31), lambda _: 200)
    frame.loc[(frame["t"] == day(30)) & (frame["store"] == "York"), "fee"] = None
    sandbox.load_frame("orders", frame)
    sandbox.define("amounts", "orders", attributes=["amount"], time="t")
    sandbox.define("fees", "orders", attributes=["fee", "amount"], time="t", slices=["store"])
    with sandbox.project() as project:
        segmentations = [Segmentation(project, name) for name in ("amounts", "fees")]
        for number in (30, 31):
            run_all(segmentations, day(number))

    def run(*arguments):
        command = ["alerts", *arguments, "--project-dir", str(sandbox.dir)]
        return CliRunner().invoke(quartiles, command, catch_exceptions=False)

    return run


def test_an_alert_is_found_muted_and_accepted_without_naming_its_segmentation(alerts):
    found = json.loads(alerts("--json").stdout)
    [alert] = found["alerts"]
    assert [own["name"] for own in found["segmentations"]] == ["fees", "amounts"]
    assert (alert["segmentation"], alert["where"], alert["status"]) == ("fees", {"store": "York"}, "opened")

    muted = alerts("fees", "--mute", "all", "--where", "store=York", "--from", "2024-01-31", "--until", "2024-03-01")
    assert "; muted" in muted.stdout
    assert "Alerts where store = York are muted from 2024-01-31 until 2024-03-01." in muted.stdout

    accepted = alerts("--accept", alert["id"], "--user", "ana", "--note", "York has no fees", "--all")
    assert "accepted" in accepted.stdout and "Accepted by ana. York has no fees" in accepted.stdout
    with pytest.raises(InputError, match="The project has no alert 'nothing'"):
        alerts("--acknowledge", "nothing")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fees", "--kind", "volume"], "narrow a mute"),
        (["--mute", "all", "--until", "2024-03-01"], "need the NAME"),
        (["fees", "--mute", "all", "--until", "2024-03-01", "--where", "York"], "such as store=Leeds"),
    ],
)
def test_options_that_do_not_go_together_are_refused(arguments, words):
    result = CliRunner().invoke(quartiles, ["alerts", *arguments])
    assert result.exit_code == 2 and words in result.stderr
