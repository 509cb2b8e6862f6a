"""Write a file whole or not at all."""

import shutil
from pathlib import Path
from uuid import uuid4


def write_whole(path: Path, content: bytes) -> None:
    """A file that is there keeps its permissions, and keeps its content if the new one cannot be written."""
    draft = path.with_name(f".{uuid4().hex}")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
