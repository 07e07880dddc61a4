"""What the parts share: how Skerry is run, and on which instances."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skerry.program import output_of, set_options

from ..figures import Entry
from ..program import HOME

Point = tuple[str, str, Callable[[], Entry]]  # the case, the solver, and what measures it


@dataclass(frozen=True)
class Setup:
    build: Path
    instances: Sequence[int]  # of generated problems; for others, the seeds
    settings: Sequence[str]  # for every job
    dimensions: Sequence[int]  # of the BBOB functions
    tour: Path | None

    def compile(self, name: str, *flags: str) -> str:
        """Builds one of the C files in tools/bench/optimisers, and gives its path."""
        source, built = HOME / "tools/bench/optimisers" / f"{name}.c", self.build / f"bench-{name}"
        output_of(["cc", "-O2", f"-I{HOME / 'include'}", *flags, source, "-o", built, "-lm"])
        return str(built.absolute())

    def run(self, job: dict[str, Any], evaluations: int, seed: int, *settings: str) -> Entry:
        """The summary of a run."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "job.yaml"
            path.write_text(json.dumps(job | {"seed": seed, "stop": {"evaluations": evaluations}}))
            program, result = self.build / "skerry", path.with_suffix(".h5")
            options = set_options([*settings, *self.settings])
            output_of([program, "run", path, "-o", result, "--threads", "1", *options])
            summary: Entry = json.loads(output_of([program, "show", result, "--json"]))
            return summary
