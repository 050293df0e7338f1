import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of real speech and text, which is not part of the project."""
    folder = Path(os.environ.get("NUTQ_DATA", ROOT.parent / "shared"))
    if not (folder / "text").is_dir():
        pytest.skip(f"no data in {folder}; set NUTQ_DATA")
    return folder
