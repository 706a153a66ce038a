"""What the tests of one batch found, before findings with one cause are merged into an alert."""

from dataclasses import dataclass

from quartiles.core.alerts import Kind
from quartiles.core.regions import Region

#: Findings are kept up to this doubt, which is enough to keep an open alert going.
LINGER = 30.0


@dataclass(frozen=True)
class Finding:
    kind: Kind
    region: Region
    observed: int
    expected: float
    #: The p-value over the test's part of the error budget. At most 1 is enough to open an alert.
    doubt: float = 0.0
    #: The squared size of the difference, in standard deviations.
    strength: float = 0.0
    #: Whether the region is one cluster, found among the markers.
    is_cluster: bool = False
    #: Words to add to the label.
    remark: str = ""
    #: The misplaced rows in all, where the region holds only a part of them.
    scattered: float = 0.0
    #: Other attributes that moved with these.
    also: tuple[str, ...] = ()

    @property
    def excess(self) -> float:
        return self.observed - self.expected

    @property
    def names(self) -> set[str]:
        """The attributes that the finding is about."""
        return {*self.region.names, *self.also}
