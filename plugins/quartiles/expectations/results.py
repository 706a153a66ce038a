"""What a run of the checks found. It imports nothing of Great Expectations."""

from dataclasses import asdict, dataclass
from typing import Any

from quartiles.core.alerts import Severity


@dataclass(frozen=True)
class Check:
    #: The expectation's type, and its pattern or column if it has one.
    name: str
    success: bool
    #: Both in words.
    observed: str
    expected: str
    severity: Severity
    #: The ids of the open alerts that a failed check only repeats.
    alerts: tuple[str, ...] = ()


@dataclass(frozen=True)
class CheckReport:
    checks: tuple[Check, ...]

    @property
    def success(self) -> bool:
        """Whether every critical check passed. A failure of a lower severity only warns."""
        return all(check.success for check in self.checks if check.severity == "critical")

    def to_json(self) -> dict[str, Any]:
        return {"success": self.success, "checks": [asdict(check) for check in self.checks]}
