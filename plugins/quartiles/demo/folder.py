"""The demo's folder: copies of the examples, the warehouse, an Airflow of its own, and the logs."""

import glob
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import duckdb

from quartiles import bundled
from quartiles.demo.flights import flights_file
from quartiles.errors import InputError
from quartiles.pipeline.scaffold import install_package
from quartiles.writing import write_text

#: JetBlue.
BROKEN_CARRIER = "B6"
_BUG = f"case when carrier = '{BROKEN_CARRIER}' then air_time * 60 else air_time end"
_DEPARTURES = "models/staging/departures.sql"
_MARK = ".quartiles-demo"
_NOT_COPIED = ("target", "logs", "dbt_packages", "package*.yml", ".user.yml", "*.duckdb*", "__pycache__")


@dataclass(frozen=True)
class DemoFolder:
    root: Path

    @property
    def project(self) -> Path:
        return self.root / "dbt_project"

    @property
    def warehouse(self) -> Path:
        return self.project / "warehouse.duckdb"

    @property
    def dags(self) -> Path:
        return self.root / "dags"

    @property
    def airflow(self) -> Path:
        return self.root / "airflow"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def incident_report(self) -> Path:
        return self.root / "incident.html"

    def prepare(self) -> None:
        """Start afresh. Only what an earlier demo made is removed."""
        try:
            if self.root.exists() and any(self.root.iterdir()) and not (self.root / _MARK).is_file():
                raise InputError(f"{self.root} holds files that the demo did not make. Give another folder with --dir.")
            self.root.mkdir(parents=True, exist_ok=True)
            (self.root / _MARK).write_text("`quartiles demo` made this folder, and starts afresh in it on each run.\n")
            for folder in (self.project, self.dags, self.airflow, self.logs):
                if folder.exists():
                    shutil.rmtree(folder)
            self.report.unlink(missing_ok=True)
            self.incident_report.unlink(missing_ok=True)
            self.logs.mkdir()
            for copy in (self.project, self.dags):
                shutil.copytree(bundled.ROOT / copy.name, copy, ignore=shutil.ignore_patterns(*_NOT_COPIED))
            install_package(self.project)
        except OSError as error:
            raise InputError(f"Cannot set up {self.root}: {error}. Give another folder with --dir.") from error

    def deploy_bug(self) -> None:
        """Change the staging model as a bad deploy would. It is a view, so every day's rows change with it."""
        sound = (bundled.ROOT / self.project.name / _DEPARTURES).read_text(encoding="utf-8")
        write_text(self.project / _DEPARTURES, sound.replace("  air_time,", f"  {_BUG} as air_time,"))

    def revert_bug(self) -> None:
        shutil.copyfile(bundled.ROOT / self.project.name / _DEPARTURES, self.project / _DEPARTURES)

    def load_flights(self) -> int:
        """Load the source of the example project, and return its rows."""
        with zipfile.ZipFile(flights_file()) as zipped, duckdb.connect(self.warehouse) as connection:
            csv = Path(zipped.extract("flights.csv", self.project))
            connection.execute("create schema raw")
            load = "create table raw.flights as from read_csv(?, nullstr = 'NA', hive_partitioning = false)"
            [(rows,)] = connection.execute(load, [glob.escape(str(csv))]).fetchall()
        csv.unlink()
        return int(rows)
