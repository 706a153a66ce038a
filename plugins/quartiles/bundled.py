"""Where the files that are not Python live: inside the wheel, or at the root of a checkout."""

from pathlib import Path

_IN_WHEEL = Path(__file__).parent / "bundled_files"

#: Holds `dbt_project.yml` and `macros/` (the dbt package), and the examples `dbt_project/` and `dags/`.
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2]
