"""The report: one HTML file that works offline."""

from quartiles.analysis.comparison.results import Comparison
from quartiles.analysis.merging import Merging
from quartiles.errors import InputError
from quartiles.pipeline.segmentation import Segmentation
from quartiles.report import layout
from quartiles.report.alerts import Alerts
from quartiles.report.boundaries import panels
from quartiles.report.clusters import Clusters
from quartiles.report.examples import examples
from quartiles.report.flows import flows
from quartiles.report.limits import MAX_BYTES, MAX_EXAMPLE_ROWS, Limits
from quartiles.report.segments import named_segments
from quartiles.report.sources import Sources
from quartiles.report.tokens import Palette
from quartiles.warehouse.journal import utc_now


def render_report(
    segmentation: Segmentation,
    *,
    merging: Merging | None = None,
    comparison: Comparison | None = None,
    example_rows: int = 0,
    title: str | None = None,
) -> str:
    """The page holds source rows only with `example_rows`: that many for each of the foremost alerts and clusters."""
    if not 0 <= example_rows <= MAX_EXAMPLE_ROWS:
        raise InputError(f"The number of example rows is {example_rows}. It must be from 0 to {MAX_EXAMPLE_ROWS}.")
    sources = Sources(segmentation)
    alerts, clusters = Alerts(sources), Clusters(sources)
    whole = {
        "title": title or segmentation.name,
        "made": utc_now().replace(second=0, microsecond=0),
        "scripts": layout.scripts(),
        "sources": sources,
        "palette": Palette(sources.grid),
        "alerts": alerts,
        "clusters": clusters,
        "panels": panels(sources),
        "named_segments": named_segments(sources),
        "flows": flows(sources, merging),
        "merging": merging,
        "comparison": comparison,
    }
    # Labels and queries are as long as the user's names make them, so the lists shrink until the page fits.
    limits = Limits()
    while True:
        opened, resolved, rows = alerts.open(limits), alerts.resolved(limits), clusters.rows(limits)
        page = layout.fill(
            "report.html",
            open_cards=opened,
            resolved_cards=resolved,
            cluster_rows=rows,
            examples=examples(sources, opened + resolved, rows, example_rows) if example_rows else {},
            **whole,
        )
        if len(page.encode()) < MAX_BYTES or not limits.alerts:
            return page
        limits = limits.halved()
