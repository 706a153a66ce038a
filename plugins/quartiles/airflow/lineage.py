"""A segmentation's relations, as OpenLineage names them. OpenLineage is imported only when its provider asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Datasets:
    """What the task's child read from the dbt project. OpenLineage asks for it after the task has ended."""

    namespace: str
    source: str
    #: The dataset's name for each model that the project has.
    models: dict[str, str]
    attributes: list[str]
    group_by: list[str]
    version: int | None

    def built(self) -> Any:
        """The source in and every model out, with the columns that each marker comes from."""
        from airflow.providers.openlineage.extractors import OperatorLineage
        from openlineage.client.event_v2 import InputDataset, OutputDataset
        from openlineage.client.facet_v2 import column_lineage_dataset as columns
        from openlineage.client.facet_v2 import dataset_version_dataset

        def inputs(names: list[str], kind: str, subtype: str) -> list[Any]:
            steps = [columns.Transformation(kind, subtype)]
            return [columns.InputField(self.namespace, self.source, name, steps) for name in names]

        fields = inputs(self.attributes, "DIRECT", "TRANSFORMATION") + inputs(self.group_by, "INDIRECT", "GROUP_BY")
        marker = {"columnLineage": columns.ColumnLineageDatasetFacet({"marker": columns.Fields(fields)})}
        version = {"version": dataset_version_dataset.DatasetVersionDatasetFacet(str(self.version))}
        facets: dict[str, Any] = {"segments": marker, "clusters": marker, "boundaries": version if self.version else {}}
        return OperatorLineage(
            inputs=[InputDataset(self.namespace, self.source)],
            outputs=[OutputDataset(self.namespace, name, facets=facets.get(m, {})) for m, name in self.models.items()],
        )

    def checked(self, checks: Sequence[Mapping[str, Any]], *, stops: bool) -> Any:
        """The results, as assertions on the tagged rows."""
        from airflow.providers.openlineage.extractors import OperatorLineage
        from openlineage.client.event_v2 import InputDataset
        from openlineage.client.facet_v2 import data_quality_assertions_dataset as quality

        assertions = [
            quality.Assertion(
                assertion=check["name"],
                success=check["success"],
                severity="error" if stops and check["severity"] == "critical" else "warn",
                expected=str(check["expected"]),
                actual=str(check["observed"]),
            )
            for check in checks
        ]
        facets: Any = {"dataQualityAssertions": quality.DataQualityAssertionsDatasetFacet(assertions)}
        subject = self.models.get("segments", self.source)
        return OperatorLineage(inputs=[InputDataset(self.namespace, subject, inputFacets=facets)])

    def read(self, *models: str) -> Any:
        """These models in, and the journal out."""
        from airflow.providers.openlineage.extractors import OperatorLineage
        from openlineage.client.event_v2 import InputDataset, OutputDataset

        names = {**self.models, "source": self.source}
        return OperatorLineage(
            inputs=[InputDataset(self.namespace, names[model]) for model in models if model in names],
            outputs=[OutputDataset(self.namespace, names["journal"])] if "journal" in names else [],
        )
