"""The default suite, and saved suites that are loaded whole or not at all."""

from collections import Counter
from pathlib import Path

import great_expectations as gx
from great_expectations.data_context import AbstractDataContext, FileDataContext
from great_expectations.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.metadata_types import FailureSeverity

from quartiles.errors import InputError
from quartiles.expectations import types


def default_expectations() -> list[Expectation]:
    """A recluster is meant to move boundaries, and a cluster may empty with the season, so those only warn."""
    return [
        types.ExpectBoundariesToFitRecentData(),
        types.ExpectInvalidCombinationsToStayEmpty(),
        types.ExpectInvalidCombinationsToHoldSteady(severity=FailureSeverity.WARNING),
        types.ExpectBoundariesToMoveLittle(severity=FailureSeverity.WARNING),
    ]


def open_context(folder: Path) -> AbstractDataContext:
    """The context in `folder` or in its `gx`. Great Expectations itself would make one where there is none."""
    for root in (folder, folder / FileDataContext.GX_DIR):
        if (root / FileDataContext.GX_YML).is_file():
            try:
                return gx.get_context(mode="file", context_root_dir=root.resolve())
            except GreatExpectationsError as error:
                raise InputError(f"Great Expectations cannot read {root}: {error}") from error
    raise InputError(f"{folder} holds no {FileDataContext.GX_YML}. Give the folder of a Great Expectations context.")


def load_suite(context: AbstractDataContext, name: str) -> gx.ExpectationSuite:
    """As `context.suites.get`, which drops an expectation whose class is not imported, and raises nothing."""
    store = context.expectations_store
    names = [".".join(key.to_tuple()) for key in store.list_keys()]
    if name not in names:
        raise InputError(f"The context has no suite called {name!r}. It has: {', '.join(sorted(names)) or 'none'}.")
    try:
        saved, suite = store.get(store.get_key(name=name, id=None)), context.suites.get(name)
    except (ValueError, GreatExpectationsError) as error:
        raise InputError(f"Great Expectations cannot read the suite {name!r}: {error}") from error
    loaded = Counter(expectation.expectation_type for expectation in suite.expectations)
    if lost := Counter(expectation["type"] for expectation in saved["expectations"]) - loaded:
        raise InputError(
            f"The suite {name!r} lost {', '.join(sorted(lost))} as it was loaded. "
            "Import that expectation's class first."
        )
    if not loaded:
        raise InputError(f"The suite {name!r} is empty, so it would check nothing. Add an expectation to it.")
    return suite
