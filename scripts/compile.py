"""The build's hook: compiles the busiest modules, where Linux and a C compiler allow."""

import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parents[1]
# Typed memoryviews need much support code, which this module holds once for its package.
SHARED = {"arena.engine": "arena.engine._cython"}
# Annotations are for mypy, and only the .pxd files give C types. An overflow raises.
DIRECTIVES = {
    "annotation_typing": False,
    "overflowcheck": True,
    "binding": False,
    "auto_pickle": False,
}
# Without contraction, floats round as they do in Python.
FLAGS = ["-O2", "-g0", "-ffp-contract=off", "-fno-plt"]

compiled = runpy.run_path(str(ROOT / "zorlek/sdk/compiled.py"))


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux" or not compiled["wanted"]():
            return
        try:
            folders = list(map(compile_package, compiled["PACKAGES"]))
        except Exception as error:
            self.app.display_warning(f"The engine is not compiled, and will be slower: {error}")
            return
        if version != "editable":
            build_data["force_include"] |= {str(f): str(f.relative_to(ROOT)) for f in folders}
            build_data.update(pure_python=False, infer_tag=True)


def compile_package(name: str) -> Path:
    package = ROOT.joinpath(*name.split("."))
    folder = compiled["folder_for"](package)
    if not folder.is_dir():
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.parent.mkdir()
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            build(name, compiled["cython_files"](package), scratch)
            Path(scratch, "built", *name.split(".")).rename(folder)
    return folder


def build(package: str, cython_files: list[Path], scratch: str) -> None:
    from Cython.Build import cythonize  # noqa: PLC0415  # only Linux installs these two
    from setuptools import Distribution, Extension  # noqa: PLC0415

    modules = {
        compiled["module_name"](ROOT, path): [str(source_of(path).relative_to(ROOT))]
        for path in cython_files
    }
    if shared := SHARED.get(package):
        modules[shared] = []
    in_c = cythonize(
        [Extension(name, sources, extra_compile_args=FLAGS) for name, sources in modules.items()],
        build_dir=scratch,
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=shared,
        nthreads=os.cpu_count(),
        quiet=True,
    )
    distribution = Distribution({"ext_modules": in_c})
    command = distribution.get_command_obj("build_ext")
    command.build_temp, command.build_lib = scratch, f"{scratch}/built"
    command.parallel = os.cpu_count()
    distribution.run_command("build_ext")


def source_of(cython_file: Path) -> Path:
    return cython_file.with_suffix(".py") if cython_file.suffix == ".pxd" else cython_file
