"""The record as a run sees it: each batch as it was judged, and as it has been counted since."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from quartiles.core.record import Record


@dataclass(frozen=True)
class SourceSize:
    """An event table's rows, but for those of batches that are not yet complete."""

    rows: int = 0
    #: The change since the last verdict that no summary accounts for: it lies in batches too old to be read again.
    older_change: int = 0
    #: How many batches have become complete since then.
    new_batches: int = 0


@dataclass(frozen=True)
class History:
    """Three records with the same entries. They differ only where a batch has changed since it was judged."""

    #: Each batch as it stood when it was judged, and so the baseline. A batch that is due stands as it is now.
    record: Record
    #: The first entry that is due.
    start: int
    #: Each batch at the time of the last verdict, and now.
    examined: Record
    latest: Record
    #: The entries in which each of those two differs from `record`.
    changed_before: frozenset[int] = frozenset()
    changed: frozenset[int] = frozenset()
    #: The entries before `start` that have been counted again since the last verdict.
    recounted: frozenset[int] = frozenset()
    #: The latest write of the stored record, and the count that it belongs to.
    revision: int = 0
    build_id: str = ""
    #: Whether that count has begun since the last verdict, so that it has recounted every batch.
    is_new_count: bool = False
    #: How many runs had counted the recent batches again by the last verdict, and how many batches each reads.
    earlier_recounts: int = 0
    lookback: int = 0
    size: SourceSize = SourceSize()
    #: The definition's slice columns, or None where it cannot have changed.
    slice_columns: frozenset[str] | None = None
    #: The same batches under the earlier versions that open alerts are held to.
    earlier_versions: Mapping[int, "History"] = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record, start: int) -> "History":
        """The history of a source in which no batch has changed."""
        return cls(record, start, record, record)

    @cached_property
    def entries(self) -> dict[datetime, int]:
        """Each batch's entry; for the batch of a recluster, the later one."""
        return {batch: entry for entry, batch in enumerate(self.record.batches)}

    def have_changed(self, batches: Iterable[datetime]) -> bool:
        """Whether each of these batches that the record holds has changed since the last verdict."""
        entries = {self.entries[batch] for batch in batches if batch in self.entries}
        return bool(entries) and entries <= self.recounted and not self.is_new_count

    def count_under(self, version: int, batch: datetime) -> Record | None:
        """The latest count of one batch under `version`, if there is one."""
        history = self.earlier_versions.get(version, self)
        entry = history.entries.get(batch)
        return None if entry is None or history.latest.versions[entry] != version else history.latest.take([entry])
