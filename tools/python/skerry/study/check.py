"""Has `skerry check` resolve a point's job, and puts its complaints in the study's terms."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import SkerryError, SkerryInputError
from ..program import output_of, set_options
from .document import Node
from .messages import nearest
from .study import OWN_AXES, Study

Settings = Sequence[tuple[str, Node]]


def source_of(key: str, settings: Settings) -> Node | None:
    """The value that set a key of the job. One that the tool worked out has line 0."""
    for name, node in reversed(settings):
        if f"{name}.".startswith(f"{key}."):
            return node
        if key.startswith(f"{name}."):
            for part in key.removeprefix(f"{name}.").split("."):
                if isinstance(node.value, dict):
                    node = node.value.get(part, node)
            return node
    return None


def refusal(study: Study, settings: Settings, point: str, said: str) -> SkerryInputError:
    found = re.fullmatch(r"--set (.+?): (.*)", said)
    node = source_of(found[1].partition("=")[0], settings) if found else None
    if not found or not node or not node.line:
        return SkerryInputError(f"{study.path}: at {point}: {said}")
    key, what = found.groups()
    if not what.startswith("unknown key"):
        return node.error(f"{what} (at {point})")
    valid = re.search(r"the keys here are (.*)\)", what)
    if valid and node.key == f"sweep.{key}" and "." not in key:
        keys = [*OWN_AXES, *(each for each in valid[1].split(", ") if each != "seed")]
        what = (
            f"unknown key; the nearest is '{nearest(key, keys)}' "
            f"(the keys here are {', '.join(keys)}, and those within them, as islands.size)"
        )
    return node.error(what)


def resolve(
    study: Study,
    program: Path,
    job: Path,
    settings: Settings,
    ranks: int,
    point: str,
) -> str:
    """The job with the settings and its defaults, which is itself a job."""
    command = [str(program), "check", str(job), "--ranks", str(ranks)]
    command += set_options(f"{key}={node.flow()}" for key, node in settings)
    try:
        resolved = output_of(command, cwd=study.path.parent)  # where relative paths start
    except SkerryError as failure:
        raise refusal(study, settings, point, str(failure).partition("\n")[0]) from failure
    # The comments that follow the job depend on the ranks.
    return re.sub(r"(?m)^#.*\n", "", resolved).rstrip("\n") + "\n"
