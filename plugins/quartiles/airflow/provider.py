"""What Airflow's provider entry point returns."""

from typing import Any

from quartiles import __version__


def get_provider_info() -> dict[str, Any]:
    modules = [f"quartiles.airflow.operators.{name}" for name in ("build", "check", "alert", "recluster")]
    return {
        "package-name": "quartiles",
        "name": "Quartiles",
        "description": "Build, check, recluster and alert on quartile segmentations in a dbt project.",
        "versions": [__version__],
        "operators": [{"integration-name": "Quartiles", "python-modules": modules}],
        "extra-links": ["quartiles.airflow.links.ReportLink"],
    }
