import pandas as pd
import pytest

from quartiles.cli.compare import sweep_list
from quartiles.errors import InputError


@pytest.mark.slow
def test_a_segmentation_is_compared_on_a_sample_that_accounts_for_every_row(command, sandbox):
    frame = pd.DataFrame({"label": range(60_000), "marker": [None, *[1.0] * 9] * 6000})
    sandbox.load_frame("items", frame.assign(kind=frame["label"] >= 30_000))
    sandbox.define("sizes", "items", attributes=["label:half", "marker:half"])
    with sandbox.open("sizes") as segmentation:
        segmentation.build(only=["boundaries"])
    options = ["--k", 2, "--label", "kind", "--methods", "quartiles,pam", "--max-rows", 200, "--sweep", "2-3"]
    options += ["--scaling", "rank", "--weights", "marker=0", "--seed", 1, "--distance", "matching"]
    result = command("compare", "sizes", *options, "--project-dir", sandbox.dir, "--json")

    assert (result["rows"], result["rows_unusable"] + result["rows_over_limit"]) == (200, 59_800)
    assert (result["scaling"], result["distance"]) == ("rank", "matching")
    assert [(method["method"], method["purity"]) for method in result["methods"]] == [("quartiles", 1), ("pam", 1)]
    assert [method["k"] for method in result["sweep"]] == [2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--k", 0], "K must be"), (["--k", 2, "--scaling", "log"], "'log'"), (["--k", 2, "--label", "sort"], "'sort'")],
)
def test_bad_options_are_named(command, orders, options, message):
    with pytest.raises(InputError, match=message):
        command("compare", orders, "--by", "amount", *options)


@pytest.mark.parametrize("text", ["5-2", "a", "2-", "1-9999999999999999999999"])
def test_a_bad_sweep(text):
    with pytest.raises(ValueError, match="values of K"):
        sweep_list(text)
