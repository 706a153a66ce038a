"""Adding a segmentation, and the dbt package itself, to a dbt project."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from quartiles import bundled
from quartiles.errors import InputError, no_project
from quartiles.pipeline import nodes
from quartiles.pipeline.properties import properties_yaml
from quartiles.writing import write_text

VENDORED = "vendor/quartiles"


def node_files(
    project_dir: Path, name: str, relation: str, settings: Mapping[str, Any], only: str | None = None
) -> dict[Path, str]:
    """The files of a segmentation, in the first folder that the project has for each kind."""
    nodes.check_name(name)
    macros, models, snapshots = (project_folder(project_dir, kind) for kind in ("macro", "model", "snapshot"))
    model_names = nodes.model_names(settings, only)
    return {
        macros / f"{name}.sql": nodes.definition_macro(name, relation, settings),
        **{models / name / f"{name}_{model}.sql": nodes.model_sql(name, model) for model in model_names},
        models / name / f"_{name}.yml": properties_yaml(name, model_names, settings),
        snapshots / f"{name}_boundary_history.sql": nodes.snapshot_sql(name),
    }


def write_named_segments(
    project_dir: Path, name: str, patterns: Mapping[str, str], attributes: Sequence[str], *, replace: bool
) -> Path:
    path = project_folder(project_dir, "macro") / f"{name}_named_segments.sql"
    text = nodes.named_segments_macro(name, patterns, attributes)
    if path.exists() and path.read_bytes() != text.encode() and not replace:
        raise InputError(f"{path} holds other segments. Keep them with --dry-run, or give --replace.")
    write_text(path, text)
    return path


def package_files(project_dir: Path) -> dict[Path, str]:
    """What adds the dbt package with no download: a copy in the project, and its entry in the list of packages.

    Nothing, where the project has it already.
    """
    if _installed(project_dir).exists():
        return {}
    listing = project_dir / "dependencies.yml"
    if not listing.exists() or "packages" not in _read_yaml(listing):
        listing = project_dir / "packages.yml"
    packages = (_read_yaml(listing).get("packages") or []) if listing.exists() else []
    if any("quartiles" in str(package) for package in packages):
        raise InputError(f"{listing.name} lists quartiles, but it is not installed. Run `dbt deps` first.")
    listed = _with_package(listing.read_text(encoding="utf-8") if listing.exists() else "")
    return {**_copy_of_package(project_dir), listing: listed}


def link_package(project_dir: Path, undo: ExitStack) -> None:
    """Install the project's copy as `dbt deps` would: as a link, or as a second copy where links are not allowed."""
    installed, vendored = _installed(project_dir), project_dir / VENDORED
    if not installed.parent.exists():
        installed.parent.mkdir(parents=True)
        undo.callback(installed.parent.rmdir)
    _remove(installed)
    undo.callback(_remove, installed)
    try:
        installed.symlink_to(os.path.relpath(vendored.resolve(), installed.parent.resolve()), target_is_directory=True)
    except OSError:
        shutil.copytree(vendored, installed)


def upgrade_package(project_dir: Path) -> None:
    """Make the project's copy of the dbt package that of this release."""
    vendored = project_dir / VENDORED
    if not (vendored / "dbt_project.yml").exists() or (vendored / ".git").exists():
        raise InputError(
            f"The project has no copy of the package in {VENDORED} that `quartiles init` made. Change the package's "
            "revision where the project lists it, and run `dbt deps`."
        )
    files = _copy_of_package(project_dir)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
    for path in set((vendored / "macros").rglob("*.*")) - set(files):
        path.unlink()
    link_package(project_dir, ExitStack())


def _copy_of_package(project_dir: Path) -> dict[Path, str]:
    sources = [bundled.ROOT / "dbt_project.yml", *(bundled.ROOT / "macros").rglob("*.*")]
    return {
        project_dir / VENDORED / source.relative_to(bundled.ROOT): source.read_text(encoding="utf-8")
        for source in sources
    }


def _installed(project_dir: Path) -> Path:
    config = _read_yaml(project_dir / "dbt_project.yml")
    return project_dir / config.get("packages-install-path", "dbt_packages") / "quartiles"


def _remove(installed: Path) -> None:
    if installed.is_symlink():
        installed.unlink()
    elif installed.exists():
        shutil.rmtree(installed)


def install_package(project_dir: Path) -> None:
    """Put the dbt package into a project that this program made, and that lists no packages."""
    target = project_dir / "dbt_packages" / "quartiles"
    shutil.copytree(bundled.ROOT / "macros", target / "macros", dirs_exist_ok=True)
    shutil.copy(bundled.ROOT / "dbt_project.yml", target)


def project_folder(project_dir: Path, kind: str) -> Path:
    return project_dir / (_read_yaml(project_dir / "dbt_project.yml").get(f"{kind}-paths") or [f"{kind}s"])[0]


def _with_package(text: str) -> str:
    """A packages file with the vendored copy added, and the user's comments and layout as they were."""
    entry = f"local: {VENDORED}"
    root = yaml.compose(text)
    found = next(((key, value) for key, value in root.value if key.value == "packages"), None) if root else None
    if found is None:
        return f"{text.rstrip()}\npackages:\n  - {entry}\n".lstrip()
    key, packages = found
    at = packages.start_mark.index
    if not isinstance(packages, yaml.SequenceNode):
        return f"{text[: key.end_mark.index]}:\n  - {entry}{text[packages.end_mark.index :] or chr(10)}"
    if packages.flow_style:
        return f"{text[: at + 1]}{{{entry}}}, {text[at + 1 :]}"
    return f"{text[:at]}- {entry}\n{' ' * packages.start_mark.column}{text[at:]}"


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load(path.read_text(encoding="utf-8")) or {}
    except FileNotFoundError:
        raise no_project(path.parent) from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
