"""How an Airflow task and its child, `quartiles step`, talk: in lines of JSON on the child's standard streams.

The task writes a request, and an answer to each digest that it is asked to send. The child's messages hold one of
`log`, `send`, `result` and `error`. A mark sets them apart from whatever else a library or a wrapper script prints.
"""

import json
from typing import Any

_MARK = b"::quartiles::"


def encode(message: dict[str, Any]) -> bytes:
    return _MARK + json.dumps(message, default=str).encode() + b"\n"


def decode(line: bytes) -> tuple[str, dict[str, Any]]:
    """What was printed before the mark, and the message, which is empty in a line with no mark."""
    printed, _, message = line.partition(_MARK)
    return printed.decode(errors="replace").rstrip(), json.loads(message or b"{}")
