"""The report: one HTML file that works offline, on one segmentation or on a whole project."""

from collections.abc import Callable, Sequence
from datetime import datetime

from quartiles.analysis.comparison.results import Comparison
from quartiles.analysis.merging import Merging
from quartiles.errors import InputError, RunError
from quartiles.pipeline.health import Health, open_words, project_health, read_health
from quartiles.pipeline.incidents import by_harm
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report import layout
from quartiles.report.boundaries import panels
from quartiles.report.cards import card
from quartiles.report.clusters import Clusters
from quartiles.report.examples import examples
from quartiles.report.flows import flows
from quartiles.report.limits import (
    MAX_BYTES,
    MAX_EXAMPLE_ROWS,
    OVERVIEW_BATCHES,
    OVERVIEW_ENDED,
    TIMELINE_BATCHES,
    Limits,
)
from quartiles.report.segments import named_segments
from quartiles.report.sources import Sources
from quartiles.report.timeline import timeline
from quartiles.report.tokens import Palette
from quartiles.warehouse.interface import Warehouse
from quartiles.warehouse.journal import utc_now


def render_report(
    segmentation: Segmentation,
    *,
    merging: Merging | None = None,
    comparison: Comparison | None = None,
    example_rows: int = 0,
    title: str | None = None,
    with_clusters: bool = True,
    from_file: bool = False,
    as_of: datetime | None = None,
) -> str:
    """Return the page of one segmentation, as HTML.

    Args:
        merging: Merged segments to show.
        comparison: Other methods' scores to show.
        example_rows: How many source rows to put under each of the foremost alerts and clusters. Without it, the page
            holds no source rows.
        title: The heading. By default, the segmentation's name.
        with_clusters: Whether to list the clusters, which takes a scan of the source.
        from_file: Whether the rows come from a file, so that no run is awaited and no alert can be answered.
        as_of: The time at which to ask whether the monitor has stopped. By default, now.
    """
    if not 0 <= example_rows <= MAX_EXAMPLE_ROWS:
        raise InputError(f"The number of example rows is {example_rows}. It must be from 0 to {MAX_EXAMPLE_ROWS}.")
    health = read_health(segmentation, as_of)
    sources = Sources(segmentation, health)
    with_clusters = with_clusters and sources.is_built("clusters")
    clusters = Clusters(sources) if with_clusters else None
    ended = [incident for incident in health.incidents if not incident.is_open]
    whole = {
        "title": title or segmentation.name,
        "made": utc_now().replace(second=0, microsecond=0),
        "outdated_after": None if from_file or as_of or health.is_stopped else health.overdue_at,
        "from_file": from_file,
        "sources": sources,
        "palette": Palette(sources.grid),
        "health": health,
        "open_words": open_words(health.open),
        "clusters": clusters,
        "panels": panels(sources),
        "named_segments": named_segments(sources) if with_clusters else [],
        "flows": flows(sources, merging, with_clusters),
        "merging": merging,
        "comparison": comparison,
    }

    def fill(limits: Limits) -> str:
        cards = [card(sources, incident) for some in (health.open, ended) for incident in some[: limits.alerts]]
        rows = clusters.rows(limits) if clusters else []
        return layout.fill(
            "report.html",
            cards=cards,
            timeline=timeline(health, [own.incident for own in cards], sources.version_starts, TIMELINE_BATCHES),
            cluster_rows=rows,
            examples=examples(sources, cards, rows, example_rows) if example_rows else {},
            **whole,
        )

    return _within_limit(fill)


def render_overview(
    project: Warehouse,
    names: Sequence[str] | None = None,
    *,
    title: str = "All segmentations",
    as_of: datetime | None = None,
) -> str:
    """Return one page with the health and the open alerts of `names`, or of every segmentation. No source is read."""
    healths, sources = project_health(project, names, as_of), {}
    for place, health in enumerate(healths):
        try:
            if health.incidents:
                sources[health.name] = Sources(Segmentation(project, health.name), health, OVERVIEW_BATCHES)
                card(sources[health.name], health.incidents[0])
        except (InputError, RunError) as error:
            # One record that cannot be read does not hide the other segmentations.
            healths[place] = Health(health.name, error=f"{health.words} {error}")
    healths.sort(key=lambda health: not health.error)
    opened = sorted((incident for health in healths for incident in health.open), key=by_harm)
    deadlines = [health.overdue_at for health in healths if health.overdue_at and not health.is_stopped]

    def fill(limits: Limits) -> str:
        shown = opened[: limits.alerts]
        pasts = []
        for health in healths:
            start = min((verdict.batch for verdict in health.verdicts[-OVERVIEW_BATCHES:]), default=datetime.max)
            ended = [own for own in health.incidents if not own.is_open and own.until >= start]
            cards = [card(sources[health.name], own) for own in ended[: min(OVERVIEW_ENDED, limits.alerts)]]
            marked = [*health.open[: limits.alerts], *ended[: limits.alerts]]
            pasts.append((health, timeline(health, marked, {}, OVERVIEW_BATCHES), cards, len(ended)))
        return layout.fill(
            "overview.html",
            title=title,
            made=utc_now().replace(second=0, microsecond=0),
            outdated_after=None if as_of else min(deadlines, default=None),
            healths=healths,
            open_count=len(opened),
            open_words=open_words(opened),
            cards=[card(sources[incident.segmentation], incident) for incident in shown],
            pasts=pasts,
        )

    return _within_limit(fill)


def _within_limit(fill: Callable[[Limits], str]) -> str:
    """Labels and queries are as long as the user's names make them, so the lists shrink until the page fits."""
    limits = Limits()
    while len((page := fill(limits)).encode()) >= MAX_BYTES and limits.alerts:
        limits = limits.halved()
    return page
