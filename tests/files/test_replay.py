from datetime import datetime, timedelta

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from quartiles.cli.replay import watch_entry
from quartiles.errors import InputError

BY = ["--by", "amount,items,plan:category", "--time", "ordered_at"]


def test_each_alert_has_sql_that_counts_its_rows_in_the_file(command, orders, write):
    frame = pd.read_csv(orders, dtype={"id": str}, parse_dates=["ordered_at"])
    frame["ordered_at"] = frame["ordered_at"].mask(frame.index < 3)
    text = frame.rename(columns=str.title).to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    options = ["--decimal", ",", "--group-by", "country", "--by-group", "--watch", "Q4Q1F=2", "--json"]
    result = command("replay", write("Orders\n\n" + text, "it's [1].csv"), *BY, *options)

    assert (result["rows"], result["rows_without_time"], result["fit"]["rows"]) == (5900, 3, 2797)
    batches = {batch["batch"]: batch for batch in result["batches"]}
    assert list(batches) == [str(day.date()) for day in pd.date_range("2024-01-29", "2024-02-29")]
    assert any("amount" in alert["region"] and alert["observed"] > 50 for alert in batches["2024-02-09"]["alerts"])
    assert "volume" in [alert["kind"] for alert in batches["2024-02-14"]["alerts"]]
    alerts = [alert for batch in result["batches"] for alert in batch["alerts"]]
    assert "watched" in [alert["kind"] for alert in alerts]
    with duckdb.connect() as database:
        database.execute("set TimeZone = 'America/Los_Angeles'")
        for alert in alerts:
            assert len(database.execute(alert["sql"]).fetchall()) == alert["observed"], alert


@pytest.mark.slow
def test_replay_agrees_with_daily_runs(command, orders, write, sandbox):
    frame = pd.read_csv(orders, parse_dates=["ordered_at"]).query("ordered_at < '2024-02-12'")
    replayed = command("replay", write(frame.to_csv(index=False)), *BY, "--warmup", 37, "--json")["batches"]

    sandbox.load_frame("orders", frame.astype({"amount": pd.ArrowDtype(pa.decimal128(18, 2))}))
    sandbox.define("file", "orders", attributes=["amount", "items", "plan:category"], time="ordered_at")
    with sandbox.open("file") as segmentation:
        runs = [segmentation.run(datetime(2024, 1, 1) + timedelta(days)) for days in range(37, 43)]
    daily = [batch for run in runs for batch in run.to_json()["batches"]]

    for batch in daily + replayed:
        batch["alerts"] = [{**alert, "sql": None} for alert in batch["alerts"]]
    assert replayed == daily
    assert len(daily) == 5 and any(batch["alerts"] for batch in daily)


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([], [], "has no rows"),
        (["", "NA"], [], "No row has a time"),
        (["2024-01-01", "2024-01-28 23:59"], [], "number 28.*Lower --warmup"),
        (["2024-01-07", "2024-01-08"], ["--every", "week", "--warmup", 2], "number 2,"),
        (["2024-01-31", "2024-03-01"], ["--every", "month", "--warmup", 3], "number 3,"),
        (["1970-01-01", "2024-01-01"], ["--every", "hour"], "over the limit of 100,000"),
        (["2024-01-01", "9999-12-31"], ["--every", "month"], "wrong date"),
    ],
)
def test_nothing_or_too_much_to_judge_is_refused(command, write, times, options, message):
    path = write("x,t\n" + "".join(f"1,{time}\n" for time in times))
    with pytest.raises(InputError, match=message):
        command("replay", path, "--by", "x", "--time", "t", *options)


def test_watched_patterns():
    assert [watch_entry(text) for text in ("Q4F", "Q4F=20", "Q4F = 2.5%")] == [
        {"pattern": "Q4F", "max_rows": 0},
        {"pattern": "Q4F", "max_rows": 20},
        {"pattern": "Q4F", "max_share": 0.025},
    ]
    with pytest.raises(ValueError, match="not a pattern with a limit"):
        watch_entry("Q4F=0.5")


def test_the_calendar_and_the_slices_reach_the_monitor(command, orders, write):
    frame = pd.read_csv(orders, parse_dates=["ordered_at"])
    frame = frame.assign(weekday=frame["ordered_at"].dt.day_of_week, price=frame["items"] % 2 + 0.5)
    path = write(frame.to_csv(index=False))
    options = ["--by", "amount", "--time", "ordered_at", "--json"]
    picked = command("replay", path, *options, "--time-zone", "America/Denver", "--holidays", "US,2024-02-14")
    assert picked["slices"] == ["country", "plan", "items"]
    assert (picked["fit"]["from"], picked["batches"][-1]["batch"]) == ("2023-12-31", "2024-02-29")
    assert "unfinished" in picked["batches"][-1]["note"]
    assert max(len(line) for b in picked["batches"] for a in b["alerts"] for line in a["sql"].splitlines()) < 250
    weekly = command(
        "replay", path, *options, "--slices", "", "--every", "week", "--warmup", 4, "--week-start", "Sunday"
    )
    assert (weekly["slices"], weekly["batches"][0]["batch"]) == ([], "2024-01-28")
