"""How much the report shows. It says so wherever it leaves something out."""

from dataclasses import dataclass

MAX_BYTES = 5_000_000
#: The batches whose histograms are read, and the judged batches on the timeline.
CHARTED_BATCHES, TIMELINE_BATCHES = 400, 9_000
#: For each segmentation on a project's page: the batches on its timeline, and the ended alerts that get a card.
OVERVIEW_BATCHES, OVERVIEW_ENDED = 90, 3
#: Each recluster counts the history anew. The cards' charts read this many such counts, for the foremost alerts.
CHARTED_BUILDS = 6
MAX_EXAMPLE_ROWS = 20


@dataclass(frozen=True)
class Limits:
    #: Of the open ones, and of the ended ones.
    alerts: int = 120
    #: Of the largest, the new, the rare and the invalid ones each.
    clusters: int = 256

    def halved(self) -> "Limits":
        return Limits(self.alerts // 2, self.clusters // 2)
