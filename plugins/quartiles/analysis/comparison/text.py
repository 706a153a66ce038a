"""A comparison as plain text."""

from collections.abc import Sequence

from quartiles.analysis.comparison.results import ComparedCluster, Comparison, MethodResult
from quartiles.core.regions import split_tokens

#: For each column of scores: its heading, its field and its format.
_COLUMNS = (
    ("K", "k", "d"),
    ("clusters", "cluster_count", "d"),
    ("SSE", "sse", ".7g"),
    ("SSE, medians", "sse_median", ".7g"),
    ("Davies-Bouldin", "davies_bouldin", ".4f"),
    ("silhouette", "silhouette", ".3f"),
    ("within", "within", ".4g"),
    ("between", "between", ".4g"),
    ("purity", "purity", ".1%"),
    ("rows in pure", "pure_rows", ".1%"),
)


def comparison_text(comparison: Comparison) -> str:
    lines = [f"{comparison.rows:,} rows; scaling: {comparison.scaling}; distance: {comparison.distance}."]
    if comparison.rows_unusable:
        lines.append(f"Rows left out for a missing or infinite value: {comparison.rows_unusable:,}.")
    if comparison.rows_over_limit:
        lines.append(f"Rows left out at random, to keep within the limit: {comparison.rows_over_limit:,}.")
    if others := [result.method for result in comparison.methods if result.distance not in (None, comparison.distance)]:
        lines.append(f"Fitted with the Euclidean distance all the same: {', '.join(others)}.")
    lines += ["", *_table(comparison.methods)]
    for result in comparison.methods:
        if result.clusters:
            lines += ["", *(_sentence(result.method, cluster) for cluster in result.clusters)]
    if comparison.sweep:
        lines += ["", "Sweep over K", *_table(comparison.sweep)]
    return "\n".join(lines)


def _table(results: Sequence[MethodResult]) -> list[str]:
    methods = ["method", *(result.method for result in results)]
    columns = [[method.ljust(max(map(len, methods))) for method in methods]]
    for heading, field, form in _COLUMNS:
        scores = [getattr(result, field) for result in results]
        if any(score is not None for score in scores):
            cells = [heading, *("-" if score is None else format(score, form) for score in scores)]
            columns.append([cell.rjust(max(map(len, cells))) for cell in cells])
    return ["  ".join(row) for row in zip(*columns, strict=True)]


def _sentence(method: str, cluster: ComparedCluster) -> str:
    lasts = "" if cluster.lifetime is None else f", lasts {cluster.lifetime:.3g}"
    return (
        f"{method} cluster {cluster.number} is {' '.join(split_tokens(cluster.pattern))} "
        f"(rows {cluster.rows:,}, precision {cluster.precision:.0%}, recall {cluster.recall:.0%}{lasts})"
    )
