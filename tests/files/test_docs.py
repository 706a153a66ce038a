import re
import shlex
from pathlib import Path

import pytest

from tests.support.manual import code_blocks

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^quartiles (.*)$", PAGE, re.MULTILINE)
SHOWN = [
    ["5,900 rows in 16 clusters"],
    ["5,900 rows in", "Joint structure: strong", "lift", "plan:category, because"],
    ["for its country", "Segments, which explain", "Wrote tagged.csv", "Wrote orders.html"],
    ["Fitted on 2,800 rows in 28 batches", "2024-02-09  opened", "Judged 32 batches"],
    ["'batch': '2024-02-26'", "'kind': 'watched'"],
    ["k-means cluster 1 is", "Sweep over K"],
]


@pytest.mark.parametrize(("example", "shown"), list(zip(EXAMPLES, SHOWN, strict=True)), ids=range(len(SHOWN)))
def test_the_examples_run(command, orders, monkeypatch, example, shown):
    monkeypatch.chdir(orders.parent)
    output = str(command(*shlex.split(example)))
    assert [words for words in shown if words not in output] == []
    for written in re.findall("Wrote (.*)", output):
        assert "Q4" in Path(written).read_text(encoding="utf-8")


def test_the_examples_for_data_frames_run(orders, monkeypatch):
    monkeypatch.chdir(orders.parent)
    names = {}
    for language, code in code_blocks("data-frames.md"):
        if language == "python":
            exec(code, names)
    assert names["same"] == names["boundaries"]
    assert names["clusters"]["rows"].sum() == names["segments"]["rows"].sum() == len(names["tagged"])
    assert {"2024-02-09", "2024-02-14"} <= set(names["alerts"]["opened"].astype(str))
