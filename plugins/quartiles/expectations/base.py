"""What the five expectations share: the metric that hands them the frame, and how they read in Data Docs."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd
from great_expectations.core.metric_domain_types import MetricDomainTypes
from great_expectations.execution_engine import PandasExecutionEngine
from great_expectations.expectations.expectation import BatchExpectation
from great_expectations.expectations.metrics.metric_provider import metric_value
from great_expectations.expectations.metrics.table_metric_provider import TableMetricProvider
from great_expectations.render import LegacyDiagnosticRendererType, LegacyRendererType, RenderedStringTemplateContent
from great_expectations.render.renderer.renderer import renderer

from quartiles.errors import InputError
from quartiles.expectations.frame import COLUMNS

METRIC = "table.quartiles_measures"


@dataclass(frozen=True)
class Outcome:
    success: bool
    observed: Any
    #: The observed value in words.
    summary: str
    details: dict[str, Any] = field(default_factory=dict)


class Measures(TableMetricProvider):
    metric_name = METRIC

    @metric_value(engine=PandasExecutionEngine)
    def _pandas(cls, execution_engine: PandasExecutionEngine, metric_domain_kwargs: dict, **_: Any) -> pd.DataFrame:
        frame = execution_engine.get_compute_domain(metric_domain_kwargs, MetricDomainTypes.TABLE)[0]
        if not set(COLUMNS) <= set(frame.columns) or (frame["kind"] == "segmentation").sum() != 1:
            raise InputError("This expectation needs the data frame of quartiles.expectations.frame.read_measures.")
        return frame


class SegmentationExpectation(BatchExpectation):
    metric_dependencies: ClassVar[tuple[str, ...]] = (METRIC,)

    @abstractmethod
    def _judge(self, frame: pd.DataFrame) -> Outcome: ...

    @abstractmethod
    def sentence(self) -> str:
        """What is expected, in words."""

    def _validate(self, metrics: dict, runtime_configuration: Any = None, execution_engine: Any = None) -> dict:
        outcome = self._judge(metrics[METRIC])
        details = {"summary": outcome.summary, **outcome.details}
        return {"success": bool(outcome.success), "result": {"observed_value": outcome.observed, "details": details}}

    @classmethod
    @renderer(renderer_type=LegacyRendererType.PRESCRIPTIVE)
    def _prescriptive_renderer(cls, configuration: Any = None, result: Any = None, *_: Any, **__: Any) -> list[Any]:
        return [_text((configuration or result.expectation_config).to_domain_obj().sentence())]

    @classmethod
    @renderer(renderer_type=LegacyDiagnosticRendererType.OBSERVED_VALUE)
    def _diagnostic_observed_value_renderer(
        cls, configuration: Any = None, result: Any = None, *_: Any, **__: Any
    ) -> Any:
        return _text((result.result if result else {}).get("details", {}).get("summary", "--"))


def _text(words: str) -> RenderedStringTemplateContent:
    """Data Docs escapes a template's parameters, and only where the template has a `styling`."""
    return RenderedStringTemplateContent(
        string_template={"template": "$text", "params": {"text": words}, "styling": {}}
    )
