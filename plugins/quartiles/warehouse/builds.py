"""Which of a segmentation's nodes a run has to build.

On most days only the record and the moves have anything to do, and a cloud warehouse charges for each statement. So
after a whole build the journal notes a hash of all that decides the other nodes, and of what the warehouse then held.
While that hash comes out the same, building them again would change nothing.
"""

import hashlib
import json
from datetime import datetime

from quartiles.errors import RunError
from quartiles.warehouse.journal import Journal, utc_now
from quartiles.warehouse.tables import Tables


class Builds:
    def __init__(self, tables: Tables, journal: Journal) -> None:
        self._tables, self._journal = tables, journal
        self._definition, self._project = tables.definition, tables.project

    def daily_nodes(self) -> list[str] | None:
        """The nodes that follow the rows, if all the others are as the last whole build left them."""
        stamp, noted = self._stamps()
        return self._project.changing_nodes(self._definition.name) if stamp and stamp == noted else None

    def note_whole_build(self, as_of: datetime) -> None:
        versions = self._tables.versions()
        # Until there is a lasting version, every run must see whether a fit is due.
        if versions.empty or versions["is_provisional"].tail(1).eq(True).any():
            return
        stamp, noted = self._stamps()
        if stamp and stamp != noted:
            self._journal.append([{"entry": "built", "batch": as_of, "note": stamp, "recorded_at": utc_now()}])

    def _stamps(self) -> tuple[str | None, str | None]:
        """The hash of things as they are, and the one that the journal noted last."""
        definition, project = self._definition, self._project
        nodes = project.node_settings(definition.name) if definition.settings["is_monitored"] else {}
        relations = [project.relation(name) for name in nodes]
        stored = {model: definition.relation(model) for model in ("boundaries", "journal") if nodes}
        query = project.calls.built_state(relations=relations, **stored) if nodes else None
        if query is None:
            return None, None
        try:
            found = project.query(query)
        except RunError:  # Nothing is built yet. Any other cause shows in the whole build that follows.
            return None, None
        if found["detail"].isna().any():  # The catalog hides the SQL of a view that another role owns.
            return None, None
        is_note = found["part"] == "built"
        held = sorted(found[~is_note].to_numpy().tolist())
        columns = project.calls.column_types(relation=definition.settings["relation"])
        text = json.dumps([nodes, definition.settings, columns, held], default=str)
        return hashlib.sha256(text.encode()).hexdigest(), next(iter(found["detail"][is_note]), None)
