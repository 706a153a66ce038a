"""Seeded sequences of what teams do. After each step the rules of state are checked against a plain model."""

import math
import random
from bisect import bisect_left
from datetime import timedelta
from fractions import Fraction

import pytest

from tests.support.kills import start_run, was_killed
from tests.support.shop import ENTITIES, EVENTS, day, orders

CUTS = [{"amount": 4, "items": 4}, {"amount": 4, "items": 2}, {"items": 4}]
TAILS = [Fraction(sixty_fourths, 64) for sixty_fourths in (1, 4, 60, 63)]


def quantile(values, share):
    place = (len(values) - 1) * share
    below = math.floor(place)
    return values[below] + (place - below) * (values[math.ceil(place)] - values[below])


class Model:
    """What the rules say of versions and markers, with no SQL. The attributes are whole numbers."""

    def __init__(self):
        self.version, self.cut, self.fitted = 0, None, None

    def build(self, rows, cut, recluster):
        if cut == self.cut and not recluster:
            return
        fitted = {}
        for name, bins in cut.items():
            values = sorted(row[name] for row in rows)
            boundaries = [quantile(values, Fraction(bin_, bins)) for bin_ in range(1, bins)]
            fitted[name] = (boundaries, [math.floor(quantile(values, share)) for share in TAILS])
        self.version += fitted != self.fitted
        self.cut, self.fitted = cut, fitted

    def marker(self, row):
        tokens = ("HQ"[bins == 4] + str(1 + bisect_left(self.fitted[n][0], row[n])) for n, bins in self.cut.items())
        return "".join(tokens)


class Team:
    """Each of `STEPS` is one thing that a team does. They all leave a built project."""

    STEPS = (
        *("next_day", "next_day", "missed_days", "dbt_build", "recluster", "full_refresh", "empty", "sample"),
        *("clone", "reword", "recut", "change_old_rows", "earlier_as_of", "kill", "overlap"),
    )

    def __init__(self, shop, kind, seed):
        self.shop, self.kind, self.random, self.model = shop, kind, random.Random(seed), Model()
        self.today, self.cut, self.is_reworded, self.stored = 11, CUTS[0], False, {}
        shop.sql(f"create table orders as {orders(1, 10)}; alter table orders alter column amount type integer")
        self.define()
        self.run()

    def define(self):
        attributes = [{"column": n, "grain": bins, "low_is_good": self.is_reworded} for n, bins in self.cut.items()]
        self.shop.define("s", "orders", **self.kind | {"attributes": attributes})

    def rows(self):
        found = self.shop.sql("select id, amount, items from orders")
        return [dict(zip(("id", "amount", "items"), row, strict=True)) for row in found]

    def add_days(self, days):
        self.shop.sql(f"insert into orders {orders(self.today, self.today + days - 1)}")
        self.today += days

    def run(self, recluster=False):
        self.shop.run(day(self.today), recluster=recluster)
        self.model.build(self.rows(), self.cut, recluster)

    def changes_nothing(self, *options, shift=0, **variables):
        before = self.history()
        assert not self.shop.build(day(self.today + shift), *options, **variables)
        assert self.history() == before

    def next_day(self):
        self.add_days(1)
        self.run()

    def missed_days(self):
        self.add_days(9)
        self.run()

    def dbt_build(self):
        self.add_days(1)
        assert not self.shop.build(day(self.today))

    def recluster(self):
        self.run(recluster=True)

    def full_refresh(self):
        self.changes_nothing("--full-refresh")

    def empty(self):
        self.changes_nothing("--empty", shift=1, quartiles_recluster=True)

    def sample(self):
        self.changes_nothing("--sample", "{start: '2024-01-03', end: '2024-01-05'}", shift=1, quartiles_recluster=True)

    def clone(self):
        self.shop.clone()
        self.changes_nothing("--target", "dev", shift=1, quartiles_recluster=True)

    def reword(self):
        self.is_reworded = not self.is_reworded
        self.define()
        self.run()

    def recut(self):
        self.cut = self.random.choice([cut for cut in CUTS if cut != self.cut])
        self.define()
        self.run()

    def change_old_rows(self):
        gone, raised = self.random.sample(range(7), 2)
        self.shop.sql(
            f"delete from orders where id % 7 = {gone}; update orders set amount = amount + 999 where id % 7 = {raised}"
        )
        self.next_day()

    def earlier_as_of(self):
        self.shop.run(day(5), recluster=True)

    def kill(self):
        self.add_days(1)
        was_killed(self.shop, day(self.today), self.random.randrange(12), recluster=True)
        self.run(recluster=True)

    def overlap(self):
        self.add_days(1)
        for process in [start_run(self.shop, day(self.today), recluster=True) for _ in range(2)]:
            process.join()
        self.run(recluster=True)

    def history(self):
        tables = ["s_boundaries", "s_counts", "s_journal", *["s_moves"] * ("key" in self.kind)]
        return {table: [row for row in self.shop.contents(table) if "'built'" not in row] for table in tables}

    def check(self):
        shop, version, rows = self.shop, self.model.version, self.rows()
        assert shop.sql("select distinct version from s_boundaries order by 1") == [(n + 1,) for n in range(version)]
        assert shop.sql("select version from s_boundary_history where dbt_valid_to is null") == [(version,)]
        assert shop.sql("select distinct version from s_segments") == [(version,)]
        assert shop.markers() == {row["id"]: self.model.marker(row) for row in rows}
        assert shop.sizes() == {len(rows)}
        assert not [name for name in shop.relations() if "__" in name]
        if "key" in self.kind:
            moves = shop.sql("select entity_key, marker from s_moves where entity_key is not null order by move_number")
            assert {int(key): marker for key, marker in dict(moves).items() if marker} == shop.markers()
        else:
            with shop.open("s") as segmentation:
                judged = [verdict.batch for verdict in segmentation.journal.verdicts()]
            assert judged == [day(11) + timedelta(days=n) for n in range(len(judged))]

        history = self.history()
        for table, stored in history.items():
            assert set(self.stored.get(table, ())) <= set(stored), f"{table} lost a row"
            assert len(set(stored)) == len(stored), f"{table} holds a row twice"
        self.stored = history


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "kind", "seed"), [("duck", EVENTS, 1), ("duck", ENTITIES, 2), ("pg", EVENTS, 3), ("pg", ENTITIES, 4)]
)
def test_any_order_of_habits_keeps_the_rules(request, engine, kind, seed):
    team = Team(request.getfixturevalue(engine), kind, seed)
    for step in team.random.sample(Team.STEPS, len(Team.STEPS)):
        print(step)
        getattr(team, step)()
        team.check()
