"""What dbt Hub asks of a package, as far as its files can show."""

import re
import tomllib

import yaml
from dbt_common.semver import VersionSpecifier, versions_compatible

from quartiles import __version__, bundled

PROJECT = yaml.safe_load((bundled.ROOT / "dbt_project.yml").read_text())


def test_the_root_is_a_package_with_a_readme_a_licence_and_one_semantic_version():
    assert PROJECT["name"] == "quartiles"
    assert all((bundled.ROOT / name).stat().st_size for name in ("README.md", "LICENSE"))
    assert re.fullmatch(r"\d+\.\d+\.\d+", PROJECT["version"])
    published = tomllib.loads((bundled.ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert PROJECT["version"] == published == __version__


def test_it_accepts_every_dbt_from_its_oldest_on():
    def accepts(version):
        return versions_compatible(
            *map(VersionSpecifier.from_version_string, [*PROJECT["require-dbt-version"], version])
        )

    assert list(filter(accepts, ["1.8.9", "1.9.0", "1.12.8", "1.99.0", "2.0.0"])) == [
        "1.9.0",
        "1.12.8",
        "1.99.0",
        "2.0.0",
    ]


def test_it_adds_no_node_or_hook_and_overrides_nothing_of_dbt(sandbox):
    with sandbox.project() as project:
        macros, nodes = project.manifest.macros.values(), project.manifest.nodes
    ours = {macro.name for macro in macros if macro.package_name == "quartiles"}
    assert "boundaries" in ours
    assert not ours & {macro.name for macro in macros if macro.package_name != "quartiles"}
    assert all(name.startswith("materialization_quartiles_") for name in ours if name.startswith("materialization_"))
    assert not nodes


def test_it_uses_no_module_that_dbt_has_deprecated():
    """dbt warns of `modules.itertools` on every build, which fails a project that runs with `--warn-error`."""
    macros = "".join(path.read_text(encoding="utf-8") for path in (bundled.ROOT / "macros").rglob("*.sql"))
    assert set(re.findall(r"\bmodules\.(\w+)", macros)) == {"datetime", "pytz", "re"}
