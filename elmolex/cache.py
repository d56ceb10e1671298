"""Where downloads and a transformer's vectors are kept for all experiments."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(part: str) -> Path:
    folder = Path(os.environ.get("ELMOLEX_CACHE_DIR") or user_cache_path("elmolex"))
    return folder.expanduser().absolute() / part
