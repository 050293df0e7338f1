import subprocess
import sys
import zipfile

import pytest


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    """Built by way of the source archive, so that it is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, root]
    subprocess.run(build, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_carries_the_scripts_and_recipes(root, wheel):
    with zipfile.ZipFile(wheel) as archive:
        modes = {info.filename: info.external_attr >> 16 for info in archive.infolist()}
    patterns = ("run.sh", "path.sh", "steps/*", "utils/**/*", "local/*.py", "egs/demo/corpus/**/*")
    for pattern in (*patterns, "egs/*/*.*"):
        paths = [path for path in root.glob(pattern) if path.is_file()]
        assert paths, pattern
        for path in paths:
            mode = modes[f"nutq/toolkit/{path.relative_to(root)}"]
            assert mode & 0o100 == path.stat().st_mode & 0o100
    assert all(name.startswith(("nutq/", "nutq-")) for name in modes)
    assert not [name for name in modes if "/work/" in name or "__pycache__" in name]


def test_an_installed_package_runs_its_own_scripts_in_its_own_environment(shell, wheel):
    install = ("install", "--no-deps", "--no-index", "--no-compile", "--target", "site", wheel)
    shell.run(sys.executable, "-m", "pip", *install)
    shell.environment |= {"PYTHONPATH": str(shell.folder / "site"), "NUTQ_PYTHON": "/no/python"}
    body = 'begin_step "$2"\nlaunch a nutq --version\necho "$NUTQ_ROOT $NUTQ_PYTHON"\nfalse'
    shell.step("mine/steps/import_corpus.sh", body)
    nutq_run = (sys.executable, "-m", "nutq", "run")

    assert "usage: nutq run [options]" in shell.run(*nutq_run, "--help")
    assert "score (score): would run" in shell.run(*nutq_run, "--dry-run")
    printed = shell.run(*nutq_run, "--recipe", "mine", "--corpus", "mine", fails=True)
    assert "\nnutq 0." in printed
    assert f"{shell.folder}/site/nutq/toolkit {sys.executable}\n" in printed
    assert not list(shell.folder.rglob(".venv"))
