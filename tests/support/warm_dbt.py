"""Importing this compiles every macro once, for all the processes that are forked afterwards."""

import tempfile
from pathlib import Path

from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching

import quartiles.pipeline.judging  # noqa: F401
from quartiles.warehouse.project import Project
from tests.support.sandbox import Sandbox

enable_test_caching()
with tempfile.TemporaryDirectory() as folder:
    Sandbox(Path(folder))
    for macro in Project([f"--project-dir={folder}", f"--profiles-dir={folder}"]).manifest.macros.values():
        template_cache.get_node_template(macro)
