"""What differs between Airflow 3.1 and 3.4, and between the standard providers that their constraints pin."""

import inspect

from airflow.providers.standard.operators.hitl import HITLOperator

try:
    from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
except ImportError:  # Airflow 3.1
    from airflow.exceptions import AirflowFailException, AirflowSkipException  # type: ignore[no-redef]

#: The argument that says how long an approval waits for its answer.
APPROVAL_TIMEOUT_ARGUMENT = (
    "response_timeout" if "response_timeout" in inspect.signature(HITLOperator.__init__).parameters
    else "execution_timeout"
)  # fmt: skip

__all__ = ["APPROVAL_TIMEOUT_ARGUMENT", "AirflowFailException", "AirflowSkipException"]
