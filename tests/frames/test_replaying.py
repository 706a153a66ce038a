import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import quartiles
from quartiles.cli.main import quartiles as command

BY = "amount,items"


@pytest.fixture(scope="module")
def orders():
    """Forty days of orders, at all hours. On 5 February the amounts are in cents."""
    random, rows = np.random.default_rng(0), 40 * 240
    times = pd.Series(pd.date_range("2024-01-01", periods=rows, freq="6min", unit="us"))
    items = random.poisson(4, rows) + 1
    amounts = (items * random.lognormal(2, 0.4, rows)).round(2) * np.where(times.dt.day_of_year == 36, 100, 1)
    stores = random.choice(["north", "south", "west"], rows)
    return pd.DataFrame({"at": times, "amount": amounts, "items": items, "store": stores})


def opened(alerts):
    return alerts.query("status == 'opened'")


def test_a_frame_gives_the_alerts_of_its_file_and_their_sql_finds_the_rows(orders, tmp_path):
    frame = orders.set_index("at")
    alerts = quartiles.replay(frame, BY, "at")
    assert opened(alerts)["batch"].tolist() == [pd.Timestamp("2024-02-05")]

    frame.to_parquet(tmp_path / "orders.parquet")
    arguments = ["replay", str(tmp_path / "orders.parquet"), "--by", BY, "--time", "at", "--json"]
    result = json.loads(CliRunner().invoke(command, arguments).stdout)
    names = ["kind", "status", "label", "observed"]
    assert alerts[names].to_dict("records") == [
        {name: alert[name] for name in names} for batch in result["batches"] for alert in batch["alerts"]
    ]
    with duckdb.connect() as database:
        database.register("frame", orders)
        assert [len(database.execute(sql).fetchall()) for sql in alerts["sql"]] == alerts["observed"].tolist()


@pytest.mark.parametrize("spelling", ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d", "%Y%m%d"])
def test_a_time_can_be_iso_text_or_a_date_key(orders, spelling):
    times = orders["at"].dt.strftime(spelling)
    alerts = quartiles.replay(orders.assign(at=times if "-" in spelling else times.astype(int)), BY, "at", slices=[])
    assert opened(alerts)["batch"].tolist() == [pd.Timestamp("2024-02-05")]


def test_slices_are_picked_among_columns_that_do_not_follow_the_time(orders):
    times = orders["at"].dt
    frame = orders.assign(
        month=times.month, weekday=times.day_name(), id=orders.index.astype(str), rate=orders["items"] % 2 / 4
    )
    assert quartiles.replay(frame, BY, "at").attrs["slices"] == ["store"]


def test_batches_follow_the_time_zone_and_the_first_day_of_the_week(orders):
    shifted = orders.assign(at=orders["at"].dt.tz_localize("Asia/Tokyo"))
    alerts = quartiles.replay(shifted, BY, "at", time_zone="Asia/Tokyo", slices=[])
    assert opened(alerts)["batch"].tolist() == [pd.Timestamp("2024-02-05")]
    watch = {"watch": [{"pattern": "FF", "max_rows": 0}]}
    alerts = quartiles.replay(orders, BY, "at", every="week", warmup=3, week_start="Sunday", slices=[], monitor=watch)
    assert alerts["batch"].min() == pd.Timestamp("2024-01-21")


@pytest.mark.parametrize("precision", ["min", "D"])
def test_an_unfinished_last_batch_is_called_that(orders, precision):
    frame = orders[:-200].assign(at=orders["at"].dt.floor(precision))
    alerts = quartiles.replay(frame, BY, "at", slices=[])
    assert alerts["batch"].max() < pd.Timestamp("2024-02-09")
    assert "unfinished" in alerts.attrs["notes"]["2024-02-09 00:00:00"]


def test_an_unfinished_week_of_one_reading_a_day_is_called_that(orders):
    readings = orders[: 100 * 7 + 4].assign(at=pd.date_range("2020-01-06", periods=100 * 7 + 4))
    alerts = quartiles.replay(readings, BY, "at", every="week", slices=[])
    assert "volume" not in set(alerts["kind"])
    assert "unfinished" in alerts.attrs["notes"]["2021-12-06 00:00:00"]


def test_a_last_batch_that_is_thin_all_day_does_alert(orders):
    alerts = quartiles.replay(orders[(orders["at"] < "2024-02-09") | (orders.index % 6 == 5)], BY, "at", slices=[])
    assert opened(alerts).iloc[-1][["batch", "kind"]].tolist() == [pd.Timestamp("2024-02-09"), "volume"]


def test_rows_may_lie_in_the_future_or_have_no_time(orders):
    frame = orders[: 35 * 240].assign(at=orders["at"].mask(orders.index < 2) + pd.Timedelta(weeks=5000))
    with pytest.warns(UserWarning, match="2 rows have no time"):
        alerts = quartiles.replay(frame, BY, "at", slices=[])
    assert alerts.empty and alerts.dtypes["batch"].kind == "M"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_zone": "Berlin"}, "IANA"),
        ({"holidays": "christmas"}, "country's code"),
        ({"slices": "shop"}, "no column 'shop'"),
        ({"warmup": 40}, "None is left to judge"),
        ({"every": "year"}, "every"),
        ({"time": "store"}, "time column 'store'"),
    ],
)
def test_bad_settings_are_named(orders, options, message):
    with pytest.raises(quartiles.InputError, match=message):
        quartiles.replay(orders, BY, **{"time": "at"} | options)
