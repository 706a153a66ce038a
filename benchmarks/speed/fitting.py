"""Fitting and tagging, beside the peers, without dbt's start-up."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from dbt.adapters.duckdb.connections import DuckDBConnectionManager

from benchmarks.speed import peers, tables
from benchmarks.speed.timing import new_sandbox, print_ratio, print_row

TABLE = "{{ config(materialized='table') }}\n"
GROUPS = (3, 100, 10_000)


def set_up(sandbox):
    source = f"{{{{ {sandbox.source('t')} }}}}"
    sandbox.define("s", "t", attributes=tables.ATTRIBUTES, columns=["id"])
    sandbox.write("models/native_fit.sql", TABLE + peers.fit_sql(sandbox.output["type"], source))
    sandbox.write("models/native_tag.sql", TABLE + peers.fit_and_tag_sql(source))
    sandbox.write("models/by_ntile.sql", TABLE + peers.ntile_sql(source))
    sandbox.write("models/by_view.sql", TABLE + "select id, marker from {{ ref('s_segments') }}")
    tag = f"quartiles.tag({sandbox.source('t')}, attributes={tables.ATTRIBUTES}, columns=['id'])"
    sandbox.write("models/by_tag.sql", f"{TABLE}{{{{ {tag} }}}}")


def best_time(sandbox, project, model, repeats):
    """The least time of `repeats` builds from nothing."""
    times = []
    for _ in range(repeats):
        project.execute(f"drop table if exists {sandbox.schema}.{model}")
        times.append(project.build(model)[model])
    return min(times)


def fit(engine, rows, shapes, repeats):
    with new_sandbox(engine) as sandbox:
        set_up(sandbox)
        with sandbox.project() as project:
            for shape in shapes:
                tables.create(sandbox, project, "t", rows, shape)
                ours, native = (best_time(sandbox, project, model, repeats) for model in ("s_boundaries", "native_fit"))
                print_ratio(f"The fit on {engine}, {rows:,} rows, {shape}", ours, "Native quantiles", native)


def fit_groups(rows, repeats):
    with new_sandbox() as sandbox:
        for groups in GROUPS:
            sandbox.define(f"s{groups}", "t", attributes=tables.ATTRIBUTES, group_by=[f"shop_{groups}"])
            native = peers.grouped_fit_sql(f"{{{{ {sandbox.source('t')} }}}}", f"shop_{groups}")
            sandbox.write(f"models/native_{groups}.sql", TABLE + native)
        with sandbox.project() as project:
            tables.create(sandbox, project, "t", rows, more="".join(f", id % {n} as shop_{n}" for n in GROUPS))
            for groups in GROUPS:
                models = (f"s{groups}_boundaries", f"native_{groups}")
                ours, native = (best_time(sandbox, project, model, repeats) for model in models)
                print_ratio(f"The fit with {groups:,} groups, {rows:,} rows", ours, "`quantile_cont` by group", native)


def fit_and_tag(rows, repeats, slow_peers=False):
    with new_sandbox() as sandbox:
        set_up(sandbox)
        with sandbox.project() as project:
            tables.create(sandbox, project, "t", rows)
            models = ["s_boundaries", "native_fit", "by_tag", "native_tag", *(["by_ntile"] if slow_peers else [])]
            seconds = {model: best_time(sandbox, project, model, repeats) for model in models}
            project.build("s_segments")
            stored = seconds["s_boundaries"] + best_time(sandbox, project, "by_view", repeats)
            others = {"`quantile_cont` with `case`": seconds["native_tag"]}
            if slow_peers:
                connection = DuckDBConnectionManager.env().handle()
                qcut = min(peers.time_qcut(connection.cursor(), "t") for _ in range(repeats))
                connection.close()
                others |= {"`pandas.qcut`, read and written back": qcut, "`ntile`": seconds["by_ntile"]}
    print_ratio(f"The fit, {rows:,} rows", seconds["s_boundaries"], "`quantile_cont`", seconds["native_fit"])
    for peer, took in others.items():
        print_ratio(f"`tag`, {rows:,} rows", seconds["by_tag"], peer, took)
        print_ratio(f"The fit, and `segments` written to a table, {rows:,} rows", stored, peer, took)


def memory(rows):
    with new_sandbox() as sandbox:
        set_up(sandbox)
        sandbox.write("models/bare_scan.sql", f"{TABLE}select sum(columns(* exclude (id))) from t")
        with sandbox.project() as project:
            tables.create(sandbox, project, "t", rows)
        for model in ("s_boundaries", "native_fit", "bare_scan"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                print_row(f"{model}, {rows:,} rows", f"{pool.submit(_peak_gigabytes, sandbox, model).result():.2f} GB")
        with sandbox.project() as project:
            project.query("set memory_limit = '2GB'")
            project.execute("drop table s_boundaries")
            for model, took in project.build("tag:quartiles_s").items():
                print_row(f"{model}, with a memory limit of 2 GB", f"{took:.1f} s")


def _peak_gigabytes(sandbox, model):
    with sandbox.project() as project:
        best_time(sandbox, project, model, 1)
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6
