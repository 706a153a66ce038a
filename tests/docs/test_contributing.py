"""The worked changes of CONTRIBUTING.md."""

import re
from pathlib import Path

from quartiles.monitor.detection import Monitor
from tests.monitor.scenes import DAILY, record_of, steady
from tests.support.manual import code_blocks

ROOT = Path(__file__).parents[2]


def test_the_example_detector_raises_an_alert_in_words():
    [code] = [block for language, block in code_blocks("../CONTRIBUTING.md") if language == "python"]
    exec(code, names := {})
    *history, last = steady(51, 400)
    spread_out = last.assign(amount=last["amount"].mask(last.index < 5, 1e6))

    def findings(batch):
        return Monitor(record_of([*history, batch]), DAILY, detectors=[names["ranges"]]).detect(50)

    assert not findings(last)
    [finding] = findings(spread_out)
    assert finding.headline.startswith("The range of amount is higher than usual")


def test_the_files_that_it_names_exist():
    named = set(re.findall(r"`([\w/]+/\w+\.(?:py|sql|md))`", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")))
    absent = {name for name in named if not any((root / name).exists() for root in (ROOT, ROOT / "plugins/quartiles"))}
    assert absent == {"plugins/quartiles/monitor/detectors/ranges.py", "macros/engines/example.sql"}
