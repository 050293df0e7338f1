"""Set-up's decisions and failures, in a copy of the scripts whose Python and pip are mocks."""

import os
import shutil
import sys

import pytest

# Records each call, and fails those that match the pattern in the file `broken`.
PYTHON = """
echo "$*" >>"$MOCKS/calls"
if grep -qEf "$MOCKS/broken" <<<"$*"; then echo "mock: it failed" && exit 1; fi
case $* in
  *sys.version_info*) echo "$0" ;;
  *torch.version.cuda*) echo 12.8 ;;
  '-m venv'*) mkdir -p "${*: -1}/bin" && cp "$0" "${*: -1}/bin/python" ;;
esac
"""


class Checkout:
    def __init__(self, shell, root):
        self.shell, self.venv = shell, shell.folder / ".venv"
        shutil.copytree(root / "utils", shell.folder / "utils")
        for name in ("path.sh", "pyproject.toml"):
            shutil.copy(root / name, shell.folder)
        (shell.folder / "lib").mkdir()
        for name in ("python", "python3", "python3.11", "python3.12"):
            shell.script(f"mocks/{name}", PYTHON)
        shell.script("mocks/nvidia-smi", "exit 9")
        for name in ("NUTQ_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"):
            shell.environment.pop(name, None)
        mocks = shell.folder / "mocks"
        shell.environment |= {"MOCKS": str(mocks), "PATH": f"{mocks}:{os.defpath}", "CXX": "true"}

    def run(self, *command, broken="", fails=False):
        self.shell.write("mocks/broken", broken)
        calls = self.shell.write("mocks/calls", "")
        printed = self.shell.run(*command, fails=fails)
        self.installs = [line for line in calls.read_text().splitlines() if " install " in line]
        return printed

    def setup(self, *arguments, **options):
        return self.run("utils/setup.sh", *arguments, **options)

    def python(self, **options):
        printed = self.run("bash", "-c", '. ./path.sh && echo "$NUTQ_PYTHON"', **options)
        return printed.splitlines()[-1]


@pytest.fixture
def checkout(shell, root):
    return Checkout(shell, root)


def test_first_use_installs_cpu_torch_first_and_later_uses_nothing(checkout):
    assert checkout.python() == str(checkout.venv / "bin/python")
    torch, rest = checkout.installs
    assert "--no-deps" in torch
    assert torch.endswith("+cpu")
    assert rest.endswith("--editable .")
    checkout.python()
    assert checkout.installs == []


def test_a_new_dependency_or_extra_is_added_in_place(checkout, shell):
    checkout.setup()
    shell.write("pyproject.toml", "changed")
    checkout.python()
    assert checkout.installs == ["-m pip install --editable ."]
    checkout.run("utils/test.sh", "-k", "x")
    assert checkout.installs == ["-m pip install --editable .[test]"]
    checkout.run("utils/test.sh")
    assert checkout.installs == []


def test_without_the_cpu_build_it_takes_the_plain_one_and_says_so(checkout):
    assert "plain build" in checkout.setup(broken=r"\+cpu")
    assert "index-url" not in checkout.installs[1]
    assert "torch==" in checkout.installs[1]


@pytest.mark.parametrize("has_gpu", [False, True])
def test_cuda_comes_when_asked_for_or_found_and_stays(checkout, shell, has_gpu):
    if has_gpu:
        shell.script("mocks/nvidia-smi", "echo GPU 0: a mock")
    checkout.setup(*([] if has_gpu else ["cuda"]))
    torch, k2, _ = checkout.installs
    assert torch.endswith("cu128 torch==2.11.0 torchaudio==2.11.0")
    assert k2.endswith("+cuda12.8.torch2.11.0")
    shell.script("mocks/nvidia-smi", "exit 9")
    checkout.setup()
    assert checkout.installs == []


def test_missing_k2_stops_only_a_set_up_that_asked_for_cuda(checkout, shell):
    shell.script("mocks/nvidia-smi", "echo GPU 0: a mock")
    assert "going on without it" in checkout.setup(broken="k2==")
    assert "k2 for CUDA 12.8 could not" in checkout.setup("cuda", broken="k2==", fails=True)


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("version_info", "there is no Python 3.11 or 3.12"),
        ("-m venv", "python3-venv"),
        ("torch==", "torch could not be installed"),
        ("--editable", "could not install the dependencies"),
        ("import lhotse", "do not load"),
    ],
)
def test_a_failure_is_explained_and_the_second_try_works(checkout, broken, message):
    assert message in checkout.run("bash", "-c", ". ./path.sh", broken=broken, fails=True)
    checkout.python()
    assert len(checkout.installs) == 2


def test_a_python_without_ensurepip_serves(checkout):
    assert "ready" in checkout.setup(broken="-m venv /")
    assert checkout.installs[0].endswith("install pip")


def test_the_tests_need_a_compiler(checkout, shell):
    shell.environment["CXX"] = "no-such-compiler"
    assert "needs a C++ compiler" in checkout.setup("--extra", "test", fails=True)


def test_a_users_own_environment_is_used_as_it_is(checkout, shell):
    shell.script("env/bin/nutq", "")
    active = shell.script("env/bin/python", "")
    shell.environment["VIRTUAL_ENV"] = str(shell.folder / "env")
    assert checkout.python() == str(active)
    shell.environment["NUTQ_PYTHON"] = sys.executable
    assert checkout.python() == sys.executable
    shell.environment["NUTQ_PYTHON"] = "env"
    assert "must name a Python interpreter" in checkout.python(fails=True)
    assert not checkout.venv.exists()


def test_a_venv_that_set_up_did_not_make_is_never_deleted(checkout, shell):
    mine = shell.write(".venv/mine", "")
    assert "move it away" in checkout.setup(fails=True)
    shell.script(".venv/bin/python", PYTHON)
    checkout.setup()
    assert mine.exists()


def test_an_own_environment_is_told_what_it_lacks(shell, root):
    shell.run(sys.executable, "-m", "venv", "--without-pip", "bare")
    shell.environment["NUTQ_PYTHON"] = str(shell.folder / "bare/bin/python")
    printed = shell.run(root / "run.sh", "--corpus", ".", fails=True)
    assert "your environment lacks huggingface_hub, jinja2" in printed
