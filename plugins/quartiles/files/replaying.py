"""A file's history, judged as scheduled runs would have judged it."""

from typing import TYPE_CHECKING

from quartiles.core.alerts import Verdict
from quartiles.files.periods import Period
from quartiles.files.reading import Source
from quartiles.pipeline.judging import due_verdicts

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation


def replay_batches(segmentation: "Segmentation", source: Source, period: Period) -> list[Verdict]:
    """The verdicts are not stored. Their alerts' SQL reads the file, so it outlives the scratch project."""
    segmentation.build(period.fit_until, only=["boundaries"])
    segmentation.build(period.end, only=["clusters", "counts", "journal"])
    return due_verdicts(segmentation.tables, segmentation.journal, period.end, relation=source.relation)
