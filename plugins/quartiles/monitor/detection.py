"""What is wrong with a batch, given the record of the batches before it."""

from collections.abc import Sequence

from quartiles.core.findings import Finding, Incident
from quartiles.core.policy import Policy
from quartiles.core.record import Record


class Monitor:
    """Finds faults in the entries of one record. Make one for a run: it keeps what it learned from each entry.

    `scans` is how many monitors share the false alarm rate: with `by_group`, one for each group and one for all rows.
    """

    def __init__(self, record: Record, policy: Policy, *, group: str | None = None, scans: int = 1) -> None:
        self.record, self.policy, self.group, self.scans = record, policy, group, scans

    def detect(self, entry: int, incidents: Sequence[Incident] = (), recount: Record | None = None) -> list[Finding]:
        """One finding for each cause in the entry that no open incident explains: each should open an alert.

        `incidents` are the alerts that are open, or ended within the record, after the retests of this entry.
        `recount`, a record of one entry, is judged in the entry's place, on the record of the entries before it.
        """
        raise NotImplementedError

    def retest(self, finding: Finding, entry: int, recount: Record | None = None) -> Finding:
        """The finding that opened an alert, held to the same expectation in this entry or in its `recount`.

        The result has the batch's own rows and words, and a `state`. Where `needs_version(finding)`, a batch that
        was counted under another version gives `unknown`: pass a `recount` under `finding.version`.
        """
        raise NotImplementedError

    def note(self, entry: int) -> str | None:
        """Why the entry could not be judged in full, if so."""
        raise NotImplementedError
