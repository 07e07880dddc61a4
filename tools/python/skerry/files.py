"""Writing a file so that it appears whole or not at all."""

import os
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """A reader finds the old file or the new, whenever the writer is stopped."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")  # paths may be any bytes
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
