"""A file that `serve` keeps fresh, so that a container can ask whether the bot is really working."""

import json
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from matching.errors import BadInput

STALE_SECONDS = 60
NOT_RUNNING = "intake serve is not running."
FILE_NAME = "heartbeat.json"


def write_heartbeat(data_dir: Path, faults: Sequence[str]) -> None:
    draft = data_dir / f"{FILE_NAME}.{os.getpid()}.{threading.get_ident()}"
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_text(json.dumps({"at": time.time(), "faults": faults}))
        draft.replace(data_dir / FILE_NAME)
    except OSError as error:
        raise BadInput(f"Cannot write in {data_dir}: {error.strerror}. Check INTAKE_DATA_DIR.") from None


def read_faults(data_dir: Path) -> list[str]:
    try:
        beat = json.loads((data_dir / FILE_NAME).read_text())
    except OSError:
        return [NOT_RUNNING]
    return [NOT_RUNNING] if time.time() - beat["at"] > STALE_SECONDS else list(beat["faults"])


def is_serving(data_dir: Path) -> bool:
    return NOT_RUNNING not in read_faults(data_dir)
