from datetime import datetime
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context

from quartiles.airflow.lineage import Datasets
from quartiles.airflow.operators.base import QuartilesOperator
from quartiles.core.alerts import batch_text

if TYPE_CHECKING:
    from quartiles.pipeline.segmentation import Segmentation


class QuartilesBuildOperator(QuartilesOperator):
    """Build a segmentation's own nodes, judge the batches that are due, and store their alerts. It sends nothing."""

    emits_events = True

    def step(self, segmentation: "Segmentation", as_of: datetime, context: Context) -> dict[str, Any]:
        run = segmentation.run(as_of)
        for verdict in run.verdicts:
            found = verdict.note or f"{sum(alert.status != 'resolved' for alert in verdict.alerts)} open alerts"
            self.log.info("Judged %s, with %d rows: %s", batch_text(verdict.batch), verdict.rows, found)
        self.log.info("Version in force: %s.", run.version or "none, for the source has no rows to fit")
        self.announce_build(segmentation, as_of, context)
        return {"version": run.version, "as_of": as_of.isoformat(), "judged_batches": len(run.verdicts)}

    def lineage(self, datasets: Datasets) -> Any:
        return datasets.built()
