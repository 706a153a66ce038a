"""Every constant of the monitor. `python -m benchmarks.alerts` shows what each is worth."""

from dataclasses import dataclass, replace

from quartiles.core.policy import Every


@dataclass(frozen=True)
class Times:
    """All in batches. `baseline` and `errors` add up to `Policy.history`."""

    #: A forecast reads this many earlier batches, and is scaled by this many earlier errors.
    baseline: int = 56
    errors: int = 91
    #: The lengths of the calendar's cycles, shortest first.
    cycles: tuple[int, ...] = ()
    #: With fewer earlier errors than this, only blatant changes alert.
    warm_up: int = 6
    #: The recent batches on which drift is measured.
    drift: int = 28
    #: How long forecasts take to follow a lasting change.
    settling: int = 14

    @property
    def reach(self) -> int:
        """How many earlier batches a verdict depends on. The oldest error is that of a forecast, which rests on its
        baseline, and the weights of the oldest batch in that are learned from a baseline again."""
        return self.errors + 2 * self.baseline


TIMES: dict[Every | None, Times] = {
    "hour": Times(baseline=504, errors=336, cycles=(24, 168), warm_up=23, drift=168, settling=168),
    "day": Times(cycles=(7,)),
    "week": Times(drift=13),
    "month": Times(cycles=(12,), drift=12),
    None: Times(drift=1),
}


@dataclass(frozen=True)
class Constants:
    # Forecasts.
    #: Of the averages that follow the latest batches.
    half_lives: tuple[float, ...] = (4.0, 1.0)
    #: Any other forecast replaces the plain mean only if its past errors are smaller by this factor.
    handicap: float = 1.02
    #: A count is taken to have had this many rows in the baseline, besides its own.
    prior_rows: float = 0.5
    #: What never happened in this many rows is news the first time, for the figures that ask for it.
    never_rows: int = 200
    #: Once it has happened in this many batches, incidents included, it is a habit.
    habit_batches: int = 2

    # Scores.
    #: Errors follow Student's t with these degrees of freedom. How attributes relate has light tails. Levels follow
    #: the world, with its storms and sales, and have heavy ones.
    light_tails: float = 100.0
    medium_tails: float = 9.0
    heavy_tails: float = 5.5
    wild_tails: float = 3.5
    #: Each family of figures is tested at this part of the false alarm rate. They seldom stray alone.
    family_part: float = 0.17
    #: The figures that people watch most get several parts.
    volume_parts: float = 4.0
    mean_parts: float = 2.0
    #: A past error counts as at most this many standard deviations, and one of an incident as this many.
    clip: float = 7.0
    incident_clip: float = 3.0
    #: A large count varies at least this much, relative to sampling: in an event table, and in an entity table.
    least_dispersion: float = 0.04
    least_entity_dispersion: float = 0.02
    #: Until there are errors to learn from, a batch counts as at most this many independent rows.
    warm_up_rows: int = 25
    #: Rows that move together count for fewer, by their intraclass correlation to this power.
    correlation_power: float = 1.3
    #: Mismatches are counted given the batch's own margins, which takes most of that out.
    mismatch_power: float = 3.0
    #: An error is no news if an open incident, or the calendar, has shown one this many times smaller.
    echo: float = 1.5
    #: On a holiday, the evidence must be this many times as strong.
    holiday_factor: float = 2.0
    #: A batch of which fewer rows were expected has no usual size to be far from.
    least_expected_rows: float = 0.0

    # The least changes that alert, however many rows make them significant.
    share_ratio: float = 1.2
    size_ratio: float = 1.08
    cluster_ratio: float = 2.0
    cluster_rows: int = 8
    #: In interquartile ranges for a mean or an extreme, and in logarithms for a spread.
    mean_change: float = 0.1
    extreme_change: float = 1.0
    spread_change: float = 0.2

    # Detectors.
    #: Fewer distinct rows than this have no moments worth testing.
    least_rows: int = 4
    #: Spreads under this many interquartile ranges are all alike.
    least_spread: float = 0.03
    #: Where under this share of rows is distinct, values are coarse, and identical rows are mere coincidences.
    coarse_share: float = 0.25
    #: In a table without clumps, copies that make up this share of a batch are a fault, even if all are of one row.
    stuck_share: float = 0.25
    #: A table has clumps if copies have made up this share of a batch.
    habit_share: float = 0.05
    #: A combination of bands is unlikely if it has under this share of the rows that unrelated attributes would give.
    unlikely_lifts: tuple[float, ...] = (1 / 8, 1 / 64)
    #: The fullest of those combinations counts for at most this many rows more than the next.
    clump_rows: int = 1
    #: After this many batches with no new cluster, one row in a new cluster alerts.
    quiet_batches: int = 60
    #: A day of the month stands out if it has this many times the rows of its weekday.
    monthly_ratio: float = 2.0

    # Causes.
    #: Attributes with this correlation can disturb each other.
    related: float = 0.25
    #: While an alert is open, related evidence under this many times what it takes to alert belongs to it.
    aftershock: float = 1.4
    #: A slice is named if it holds this share of the misplaced rows, with these log odds against chance.
    slice_share: float = 0.7
    slice_odds: float = 2.5
    #: Or if its values are this many standard deviations off, and this many times as far as any other slice's.
    slice_deviations: float = 3.5
    slice_lead: float = 2.0
    #: A slice of fewer rows is not named for a few stray ones.
    slice_rows: int = 12

    # Alerts.
    #: An alert goes on while its figure is off by this many standard deviations and this share of the first change.
    lasting_deviations: float = 2.5
    lasting_share: float = 1 / 3
    #: Or by this many standard deviations alone.
    plain_deviations: float = 6.0
    #: An alert is critical when this share of the batch is misplaced, and this many rows.
    critical_share: float = 0.2
    critical_rows: int = 10
    #: The drift at which an alert opens. It resolves under half of that.
    drift: float = 0.1

    def for_groups(self) -> "Constants":
        """A group's batch is often one customer's order, so groups stray further than all rows together do."""
        tails = {"light_tails": self.heavy_tails, "medium_tails": self.wild_tails, "heavy_tails": self.wild_tails}
        return replace(self, **tails, warm_up_rows=5, least_expected_rows=1.0, quiet_batches=10**6)  # type: ignore[arg-type]


DEFAULTS = Constants()
