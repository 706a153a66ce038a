"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from quartiles.core.alerts import SEVERITIES, Severity
from quartiles.core.attributes import attribute_list, comma_list
from quartiles.core.policy import Every

Command = TypeVar("Command", bound=Callable[..., Any])


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def weight_map(text: str) -> dict[str, float]:
    weights = {}
    for entry in comma_list(text):
        name, _, weight = entry.rpartition("=")
        try:
            weights[name.strip()] = float(weight)
        except ValueError:
            raise ValueError(f"{entry!r} is not a name with a weight, such as amount=2.") from None
    return weights


def iso_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not an ISO date or time, such as 2013-02-08 or 2013-02-08T06:00.") from None


def dbt_variables(text: str) -> dict[str, Any]:
    import yaml

    try:
        variables = yaml.safe_load(text)
    except yaml.YAMLError:
        variables = None
    if not isinstance(variables, dict):
        raise ValueError("Give a YAML or JSON dictionary, as in dbt, such as '{region: north}'.")
    return variables


def segmentation_name(text: str) -> str:
    """A second URL after one `--notify` would land here, and the refusal of an unknown name would print it."""
    if "://" in text:
        raise ValueError("A URL is no segmentation's name. Put --notify before each URL.")
    return text


def at_least(severity: Severity) -> tuple[Severity, ...]:
    return SEVERITIES[SEVERITIES.index(severity) :]


_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

#: Their values are the keyword arguments of `open_segmentation`.
project_options = stacked(
    click.option(
        "--project-dir",
        # Checked when it is opened: `compare` on a file must not mind what DBT_PROJECT_DIR holds.
        type=click.Path(path_type=Path),
        default=".",
        envvar="DBT_PROJECT_DIR",
        help="The dbt project's folder.",
    ),
    click.option("--profiles-dir", type=_FOLDER, help="The folder of profiles.yml, as in dbt."),
    click.option("--target", help="The profile's target, as in dbt."),
)
names_argument = click.argument("names", metavar="[NAME]...", nargs=-1, type=segmentation_name)
#: Its value is the keyword argument `variables` of `open_project`.
vars_option = click.option("--vars", "variables", type=dbt_variables, metavar="YAML", help="Variables, as in dbt.")
notify_options = stacked(
    click.option(
        "--notify",
        "urls",
        metavar="URL",
        multiple=True,
        envvar="QUARTILES_NOTIFY",
        help="Send a digest of the news to this Apprise URL. Repeat it for more. URLs are secrets, so prefer "
        "QUARTILES_NOTIFY, with spaces between them.",
    ),
    click.option(
        "--notify-on",
        type=click.Choice(SEVERITIES),
        default="info",
        show_default=True,
        help="The lowest severity that is sent.",
    ),
)
by_option = click.option(
    "--by",
    "attributes",
    type=attribute_list,
    metavar="ATTRS",
    required=True,
    help="The attributes, as in amount,items:half,recency:5,plan:category. Add :low where low is good.",
)
group_by_option = click.option(
    "--group-by", type=comma_list, metavar="COLS", help="Fit boundaries within the groups of these columns."
)
every_option = click.option(
    "--every", type=click.Choice(get_args(Every)), default="day", show_default=True, help="The length of a batch."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
weights_option = click.option(
    "--weights", type=weight_map, metavar="A=2,B=1", help="How much each attribute counts; 1 by default."
)
merge_options = stacked(
    click.option("--merge-method", default="best", show_default=True, help="best, greedy or bottom-up."),
    click.option("--scale", default="rank", show_default=True, help="What a merge measures distance in: rank or z."),
    weights_option,
)
