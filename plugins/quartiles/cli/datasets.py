"""A segmentation's relations as OpenLineage names them, for the task that reports its lineage."""

from pathlib import Path
from typing import Any

from quartiles.pipeline.segmentation import Segmentation

_MODELS = ("boundaries", "boundary_history", "segments", "clusters", "counts", "journal", "alerts", "moves", "flows")


def read_datasets(segmentation: Segmentation) -> dict[str, Any]:
    """The fields of `quartiles.airflow.lineage.Datasets`."""
    definition, settings = segmentation.definition, segmentation.definition.settings
    project: Any = segmentation.project
    models = [model for model in _MODELS if project.node(f"{segmentation.name}_{model}")]
    return {
        "namespace": namespace(project.adapter.type(), project.adapter.config.credentials),
        "source": _name(settings["relation"]),
        "models": {model: _name(definition.relation(model)) for model in models},
        "attributes": [attribute["name"] for attribute in settings["attributes"]],
        "group_by": list(settings["group_by"]),
        "version": segmentation.tables.version(),
    }


def namespace(engine: str, credentials: Any) -> str:
    """As OpenLineage's dbt integration has it, so that the graphs join."""
    if engine == "duckdb":
        path = credentials.path.partition("?")[0]  # MotherDuck takes its token in the query
        return f"duckdb://{Path(path).absolute() if Path(path).exists() else path}"
    if engine == "snowflake":
        return f"snowflake://{_snowflake_account(credentials.account)}"
    host, port = getattr(credentials, "host", None), getattr(credentials, "port", None)
    if not host:
        return engine
    return f"{engine}://{host}:{port}" if port and engine != "databricks" else f"{engine}://{host}"


def _snowflake_account(account: str) -> str:
    """`organization-account` stands alone. A locator gets its region and cloud, which have defaults."""
    parts = account.split(".")
    if "-" in parts[0]:
        return parts[0]
    return ".".join([*parts, *["us-west-1", "aws"][len(parts) - 1 :]])


def _name(relation: Any) -> str:
    if isinstance(relation, str):
        return relation
    return ".".join(filter(None, (relation.database, relation.schema, relation.identifier)))
