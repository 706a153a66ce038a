"""The example project's compiled SQL, which is kept in `compiled/` for people to read and for SQLFluff to lint.

After a change to the macros, `make golden` writes it again.
"""

import shutil
import tempfile
from pathlib import Path

from quartiles.demo.folder import DemoFolder
from quartiles.warehouse.project import open_project

FOLDER = Path(__file__).with_name("compiled")
#: The macro `tag` has no model in the example, so one is added.
TAGGED = "{{ quartiles.tag(ref('departures'), ['distance', 'air_time:half'], group_by=['origin']) }}\n"


def compile_example(scratch):
    """Each model's SQL by file name: `boundaries` from the first build, which fits, and the rest from a daily one."""
    demo = DemoFolder(scratch / "demo")
    demo.prepare()
    demo.load_flights()
    (demo.project / "models" / "flights" / "flights_tagged.sql").write_text(TAGGED)
    found = {}
    with open_project(demo.project) as project:
        for as_of in ("2013-01-15", "2013-01-16"):
            project.build("*", {"quartiles_as_of": as_of})
            for file in demo.project.glob("target/compiled/nyc_flights/models/*/*.sql"):
                is_fitted = file.name.endswith("_boundaries.sql") and file.name in found
                if file.parent.name != "staging" and not is_fitted:
                    found[file.name] = file.read_text().strip() + "\n"
    return found


def main():
    with tempfile.TemporaryDirectory() as scratch:
        compiled = compile_example(Path(scratch))
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for name, sql in compiled.items():
        (FOLDER / name).write_text(sql)


if __name__ == "__main__":
    main()
