"""The two ways in which a call fails. The command line turns them into exit statuses 2 and 1."""

from importlib.util import find_spec
from pathlib import Path


class InputError(ValueError):
    """The user's input is wrong. The message names the cause and, where there is one, the remedy."""


class RunError(RuntimeError):
    """The input was accepted, but dbt, the warehouse or a check could not finish."""


def no_project(folder: Path, option: str = "--project-dir") -> InputError:
    return InputError(f"{folder.absolute()} holds no dbt_project.yml. Give the dbt project's folder with {option}.")


def require_extra(extra: str, *modules: str) -> None:
    """Say how to install `extra` if one of its modules is absent. Nothing is imported."""
    for module in modules:
        if find_spec(module) is None:
            raise missing_extra(extra, module)


def missing_extra(extra: str, module: str) -> InputError:
    return InputError(
        f"This needs {module}, which is not installed. "
        f"Install the `{extra}` extra: pip install '.[{extra}]' in a checkout of quartiles."
    )
