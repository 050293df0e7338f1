"""Runs jobs on this machine, each with a log: utils/launch.sh, which has the help."""

import math
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
import termios
import time
import tty
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from nutq.errors import UserError
from nutq.pipeline.entry import run_main
from nutq.pipeline.processes import Children, end_with_parent

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")
_LINES_SHOWN = 20


class Job(NamedTuple):
    log: Path
    command: list[str]


def parse_jobs(arguments: list[str]) -> list[Job]:
    """The jobs of `[JOB=1:N] LOG COMMAND...`."""
    is_array = bool(arguments) and arguments[0].startswith("JOB=")
    if len(arguments) < 2 + is_array:
        raise UserError("a job needs a log and a command: [JOB=1:N] LOG COMMAND...")
    if not is_array:
        return [Job(Path(arguments[0]), arguments[1:])]
    bounds = re.fullmatch(r"JOB=([0-9]+):([0-9]+)", arguments[0])
    if not bounds or int(bounds[1]) > int(bounds[2]):
        raise UserError(f"{arguments[0]} is no range of jobs; write it as JOB=1:4")
    jobs = []
    for number in range(int(bounds[1]), int(bounds[2]) + 1):
        log, *command = (_numbered(argument, number) for argument in arguments[1:])
        jobs.append(Job(Path(log), command))
    if len({job.log for job in jobs}) < len(jobs):
        raise UserError(f"{arguments[1]}: each job needs its own log; put JOB in the name")
    return jobs


def _numbered(argument: str, number: int) -> str:
    """The word JOB becomes the number, except in the name of a file or folder that exists."""

    def replacement(word: re.Match[str]) -> str:
        path = argument[: word.end()] + argument[word.end() :].partition("/")[0]
        return word[0] if os.path.lexists(path) else str(number)

    return re.sub(r"(?<![A-Za-z0-9])JOB(?![A-Za-z0-9])", replacement, argument)


def count_cores() -> int:
    """The cores that this process may use; in a container, no more than its quota."""
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):  # no quota
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


class Launcher:
    """Runs at most a job per core, and divides the cores among the jobs that run together."""

    def __init__(self, jobs: list[Job], cores: int) -> None:
        self.jobs = jobs
        self.at_once = min(len(jobs), cores)
        threads = dict.fromkeys(_THREAD_VARIABLES, str(cores // self.at_once))
        self.environment = {**threads, "PYTHONUNBUFFERED": "1", **os.environ}
        self.children = Children()

    def run(self) -> int:
        failed = self._run_shown() if len(self.jobs) == 1 else self._run_together()
        self.children.exit_if_stopped()
        if not failed:
            return 0
        job, status = failed[0]
        if len(self.jobs) == 1:
            print(f"The job {_ending(status)}; its log is {job.log}", file=sys.stderr)
        else:
            with job.log.open(errors="replace") as log:
                end = "".join(deque(log, _LINES_SHOWN))
            heading = f"{len(failed)} of {len(self.jobs)} jobs failed. The end of {job.log}:"
            print(f"{heading}\n{end}", end="", file=sys.stderr)
        return 1

    def _run_together(self) -> list[tuple[Job, int]]:
        waiting, failed = deque(self.jobs), []
        running: dict[subprocess.Popen[bytes], tuple[Job, BinaryIO]] = {}
        while running or (waiting and not self.children.stopped_by):
            if waiting and len(running) < self.at_once and not self.children.stopped_by:
                job = waiting.popleft()
                log = _open_log(job)
                running[self._start(job, log.fileno())] = job, log
                continue
            time.sleep(0.02)
            for child in [child for child in running if child.poll() is not None]:
                job, log = running.pop(child)
                _close_log(log, child.returncode)
                if child.returncode:
                    failed.append((job, child.returncode))
        return failed

    def _run_shown(self) -> list[tuple[Job, int]]:
        """Copies the job's output to stderr. Its log keeps only a progress bar's last state."""
        [job] = self.jobs
        log = _open_log(job)
        reader, writer = _open_terminal() if sys.stderr.isatty() else os.pipe()
        child = self._start(job, writer)
        os.close(writer)
        line = b""
        while chunk := _read(reader):
            _show(chunk)
            *ended, line = (line + chunk).split(b"\n")
            log.write(b"".join(_last_state(text) + b"\n" for text in ended))
            line = line[line.rstrip(b"\r").rfind(b"\r") + 1 :]
        if _last_state(line).strip():
            _show(b"\n")
            log.write(_last_state(line) + b"\n")
        _close_log(log, child.wait())
        return [(job, child.returncode)] if child.returncode else []

    def _start(self, job: Job, output: int) -> subprocess.Popen[bytes]:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        try:
            return self.children.start(job.command, env=self.environment, **streams)
        except OSError as error:
            raise UserError(f"cannot run {job.command[0]}: {error.strerror}") from None


def _open_terminal() -> tuple[int, int]:
    """A terminal the size of the user's, on which a job draws its progress bar."""
    reader, writer = pty.openpty()
    tty.setraw(writer)
    termios.tcsetwinsize(writer, termios.tcgetwinsize(sys.stderr))
    return reader, writer


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 1 << 16)
    except OSError:  # how a terminal says that its writers have gone
        return b""


def _show(text: bytes) -> None:
    with suppress(OSError):  # the work outlasts a closed terminal
        os.write(sys.stderr.fileno(), text)


def _last_state(line: bytes) -> bytes:
    return line.rstrip(b"\r").rpartition(b"\r")[2]


def _open_log(job: Job) -> BinaryIO:
    """For appending, so that a resumed job keeps its history."""
    job.log.parent.mkdir(parents=True, exist_ok=True)
    log = job.log.open("ab", buffering=0)
    log.write(os.fsencode(f"# {shlex.join(job.command)}\n# Started at {time.ctime()}\n"))
    return log


def _close_log(log: BinaryIO, status: int) -> None:
    with log:
        log.write(f"# The job {_ending(status)} at {time.ctime()}\n".encode())


def _ending(status: int) -> str:
    if status == -signal.SIGKILL:
        return "was killed (perhaps for want of memory)"
    return f"was stopped by signal {-status}" if status < 0 else f"ended with status {status}"


def main() -> int:
    if "NUTQ_PARTIAL" in os.environ:  # in a step; alone, it may be meant to outlive its shell
        end_with_parent()
    return Launcher(parse_jobs(sys.argv[1:]), count_cores()).run()


if __name__ == "__main__":
    run_main(main)
