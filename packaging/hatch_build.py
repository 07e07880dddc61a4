"""How pip builds Skerry from the repository's root: make does the work."""

import os
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.core import load_toml
from hatchling.metadata.plugin.interface import MetadataHookInterface


class PackageMetadata(MetadataHookInterface):
    """That of the Python package, which can also be installed without the program."""

    def update(self, metadata: dict[str, Any]) -> None:
        package = load_toml(f"{self.root}/tools/python/pyproject.toml")["project"]
        metadata.update({key: package[key] for key in metadata["dynamic"] if key in package})
        metadata["scripts"]["skerry"] = "skerry.program:main"


class Make(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.stage = tempfile.TemporaryDirectory(prefix="skerry-wheel-")
        stage, cores = self.stage.name, len(os.sched_getaffinity(0))
        subprocess.run(["make", f"-j{cores}", "stage", f"STAGE={stage}"], cwd=self.root, check=True)
        build_data["force_include"][f"{stage}/package"] = "skerry"
        build_data["shared_data"][f"{stage}/prefix"] = ""
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-linux_{os.uname().machine}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.stage.cleanup()
