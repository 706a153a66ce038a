"""An Airflow connection as environment variables for dbt, and keeping their secrets out of errors."""

import json
import re
from collections.abc import Mapping
from typing import Any

#: dbt accepts such variables in a profile only, and scrubs their values from its logs and errors.
SECRET_PREFIX = "DBT_ENV_SECRET_"


def connection_variables(connection: Any) -> dict[str, str]:
    """An Airflow connection, as the variables that a dbt profile reads with `env_var`."""
    plain = {f"DBT_CONN_{field.upper()}": getattr(connection, field) for field in ("host", "port", "login", "schema")}
    secret = {
        SECRET_PREFIX + re.sub(r"\W", "_", key).upper(): value
        for key, value in {**connection.extra_dejson, "password": connection.password}.items()
    }
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in (plain | secret).items()
        if value is not None
    }


def scrubbed(text: str, variables: Mapping[str, str]) -> str:
    """`text` without the values of the secret variables."""
    hidden = [value for name, value in variables.items() if name.startswith(SECRET_PREFIX) and value.strip()]
    for value in sorted(hidden, key=len, reverse=True):
        text = text.replace(value, "***")
    return text
