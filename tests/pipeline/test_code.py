import pytest

from nutq.pipeline import code
from nutq.pipeline.digests import Digests

FILES = {
    "step.sh": "#!/bin/bash\n# Help: nutq other.\n\n# nutq other\nlaunch log nutq make-thing a\n",
    "local/table.py": "import helper\nimport numpy\nfrom nutq.lm import far\n",
    "local/helper.py": "",
    "lib/numpy/__init__.py": "",
    "lib/nutq/__init__.py": "def load():\n    import nutq.unused\n",
    "lib/nutq/cli/__init__.py": "",
    "lib/nutq/cli/options.py": "",
    "lib/nutq/cli/other.py": "",
    "lib/nutq/cli/make_thing.py": '''"""Help."""
import numpy
from nutq.cli.options import settings_from
from nutq.settings.lm import LmSettings
from nutq import errors
if TYPE_CHECKING:
    import nutq.unused
def run(args):
    from nutq.lm.train import train
''',
    "lib/nutq/errors.py": "",
    "lib/nutq/unused.py": "",
    "lib/nutq/settings/__init__.py": "",
    "lib/nutq/settings/lm.py": "",
    "lib/nutq/lm/__init__.py": "",
    "lib/nutq/lm/report.css": "",
    "lib/nutq/lm/train.py": "from . import counts\ndef train(x):\n    return x + 1\n",
    "lib/nutq/lm/counts.py": "from .train import train\n",
    "lib/nutq/lm/far.py": "",
}


@pytest.fixture
def stamp(tmp_path, monkeypatch):
    monkeypatch.setattr(code, "LIBRARY", tmp_path / "lib")

    def stamp(changes=None, programs=()):
        for name, text in (FILES | (changes or {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return code.code_digests(tmp_path / "step.sh", [tmp_path / p for p in programs], Digests())

    return stamp


def test_the_stamp_holds_the_scripts_commands_and_what_they_import(stamp):
    in_lm = {f"nutq/lm/{name}" for name in ("__init__.py", "train.py", "counts.py", "report.css")}
    assert set(stamp()) == {"step.sh", "nutq/cli/make_thing.py", *in_lm}


def test_a_program_brings_its_neighbours(stamp):
    added = set(stamp(programs=["local/table.py"])) - set(stamp())
    assert added == {"table.py", "helper.py", "nutq/lm/far.py"}


def test_comments_docstrings_layout_and_help_do_not_count(stamp):
    python = (
        '"""A."""\nfrom . import (counts)\n\ndef train(x):  # b\n    "C."\n    return (x +\n1)\n'
    )
    script = FILES["step.sh"].replace("Help", "Better help")
    assert stamp({"lib/nutq/lm/train.py": python, "step.sh": script}) == stamp()


@pytest.mark.parametrize("body", ["x + 2", "x + 1.0", "x + True", "x - 1", "x + '1'", "None"])
def test_a_change_of_meaning_counts(stamp, body):
    name = "lib/nutq/lm/train.py"
    assert stamp({name: FILES[name].replace("x + 1", body)}) != stamp()
