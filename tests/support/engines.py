"""Starts each engine on loopback, and gives what a `Sandbox` needs to use it."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

TRINO_HOME = Path(__file__).resolve().parents[2] / ".engines" / "trino"
#: On small tables Java's optimizing compiler takes more time than it saves.
QUICK_JAVA = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256M"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def duckdb():
    yield {}


@contextmanager
def postgres(*settings):
    """Postgres refuses to run as root, so root runs it as the `postgres` user."""
    binaries = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    as_user = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if as_user:
            shutil.chown(folder, "postgres")

        def run(program, *arguments):
            command = [*as_user, binaries / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        # The zone is not UTC, to show that batches do not depend on it.
        settings = ("listen_addresses=127.0.0.1", f"port={port}", "fsync=off", "timezone=Asia/Kolkata", *settings)
        options = " ".join([f"-k {folder}", *(f"-c {setting}" for setting in settings)])
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", options)
        try:
            login = {"user": "postgres", "password": "", "dbname": "postgres"}
            output = {"type": "postgres", "host": "127.0.0.1", "port": port, **login}
            yield {"output": output, "types": {"double": "double precision"}}
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def portable():
    """Postgres, given the default SQL in place of its own fragments."""
    with postgres("jit=off") as engine:
        override = "{% macro postgres___dialect() %}{{ return(quartiles.default___dialect()) }}{% endmacro %}"
        yield {**engine, "overrides": override}


@contextmanager
def trino(workers=0, for_timing=False):
    """Trino on Iceberg: one node, or a coordinator that only coordinates and `workers` more."""
    java = ["-XX:+UseG1GC", *(["-Xmx10G"] if for_timing else ["-Xmx2G", *QUICK_JAVA])]
    if not TRINO_HOME.is_dir():
        raise RuntimeError("Trino is not installed: `make test-engines` installs it.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ports = [free_port() for _ in range(workers + 1)]
        for port in ports:
            node = _start_trino_node(folder, port, ports[0], is_alone=not workers, options=java)
            stack.callback(node.wait)
            stack.callback(node.kill)
        _wait_for_trino(ports, folder)
        output = {"type": "trino", "host": "127.0.0.1", "port": ports[0], "user": "test", "database": "iceberg"}
        yield {
            "output": {**output, "timezone": "Asia/Kolkata"},
            "types": {"timestamp": "timestamp(6)", "timestamptz": "timestamp(6) with time zone"},
        }


def trino_cluster():
    return trino(workers=2)


def _start_trino_node(folder, port, coordinator, is_alone, options):
    server, home = TRINO_HOME / "opt" / "trino-server", folder / str(port)
    (home / "etc" / "catalog").mkdir(parents=True)
    (home / "plugin").mkdir()
    (home / "plugin" / "iceberg").symlink_to(server / "plugin" / "iceberg")
    (home / "etc" / "catalog" / "iceberg.properties").write_text(
        "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\n"
        f"hive.metastore.catalog.dir=file://{folder}/warehouse\n"
    )
    settings = {
        "node.environment": "test",
        "node.id": f"node{port}",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://127.0.0.1:{coordinator}",
        "coordinator": str(port == coordinator).lower(),
        **({"node-scheduler.include-coordinator": str(is_alone).lower()} if port == coordinator else {}),
    }
    (home / "etc" / "config.properties").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    java = [TRINO_HOME / "bin" / "java", *options, "-Djdk.attach.allowAttachSelf=true"]
    command = [*java, "-Dconfig=etc/config.properties", "-cp", f"{server}/lib/*", "io.trino.server.TrinoServer"]
    with (home / "log").open("w") as log:
        return subprocess.Popen(command, cwd=home, stdout=log, stderr=log)


def _wait_for_trino(ports, folder):
    from trino.dbapi import connect
    from trino.exceptions import Error

    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        try:
            if not any(json.load(urllib.request.urlopen(f"http://127.0.0.1:{p}/v1/info"))["starting"] for p in ports):
                cursor = connect(host="127.0.0.1", port=ports[0], user="test").cursor()
                if len(cursor.execute("select * from system.runtime.nodes").fetchall()) == len(ports):
                    return
        except (OSError, Error):
            pass
        time.sleep(0.5)
    raise RuntimeError("Trino did not start:\n" + (folder / str(ports[0]) / "log").read_text()[-3000:])


@contextmanager
def spark(for_timing=False):
    """A local session, in this process. It has plain Parquet tables, and so no snapshots."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.sql.warehouse.dir": f"{folder}/warehouse",
            "spark.driver.extraJavaOptions": f"-Dderby.system.home={folder}",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "6g",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.session.timeZone": "Asia/Kolkata",
        }
        if not for_timing:  # On small tables it is quicker to generate no code, and to plan each query once.
            settings["spark.driver.extraJavaOptions"] += " " + " ".join([*QUICK_JAVA, "-XX:+UseSerialGC"])
            settings |= {"spark.sql.codegen.wholeStage": "false", "spark.sql.adaptive.enabled": "false"}
        session = SparkSession.builder.master("local[2]").config(map=settings).enableHiveSupport().getOrCreate()
        try:
            types = {"varchar": "string", "timestamp": "timestamp_ntz", "timestamptz": "timestamp"}
            yield {"output": {"type": "spark", "method": "session", "host": "127.0.0.1"}, "types": types}
        finally:
            session.stop()


def require_no_network():
    """A cloud warehouse's driver, and dbt 2, call their makers' servers if they can."""
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        raise RuntimeError("These tests run only without a network. Start them with their target in the Makefile.")


def snowflake():
    require_no_network()
    from tests.support.snowflake import stand_in

    return stand_in()


ENGINES = {engine.__name__: engine for engine in (duckdb, postgres, portable, trino, trino_cluster, spark, snowflake)}
