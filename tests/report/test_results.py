"""The score stage's results.json and RESULTS.md."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from nutq.cli import main

STEP = Path(__file__).parents[2] / "steps/score.sh"


def read(work, name):
    return (work / "score" / name).read_text(encoding="utf-8")


def test_results_are_by_set_task_and_system_and_equal_the_commands(work, capsys):
    results = json.loads(read(work, "results.json"))
    assert list(results) == ["read/test", "read/test_book", "talk/test"]
    systems = {task: list(systems) for task, systems in results["read/test"].items()}
    assert systems == {"asr": ["default", "greedy"], "diacritics": ["default"]}
    for task in systems:
        files = (
            work / "data/test/tables/read/test.tsv",
            work / f"decode/read/test/{task}.default.tsv",
        )
        main(["score", task, *map(str, files), "--json", "--by", "speaker"])
        scores = results["read/test"][task]["default"]
        assert scores.pop("without_overlap")["utterances"] == 2
        assert scores == json.loads(capsys.readouterr().out)
    bare = results["talk/test"]
    assert (bare["asr"]["default"]["wer_lexical"], bare["asr"]["default"]["der"]) == (0, None)
    assert bare["diacritics"]["default"]["der"]["incl_wce"] is None
    assert "u2 op S C" in read(work, "details/read/test/asr.default/lexical/per_utt")


def test_the_page_says_what_a_reader_must_know(work):
    page = read(work, "RESULTS.md")
    for expected in (
        "| default | WER | 20.00 (0.00–50.00) | 0.00 (0.00–0.00) |",
        "1 of the 3 utterances also stand in the training",
        "Without the utterances that overlap",
        "greedy: 2 of 3 utterances with no hypothesis",
        "partly vowelled",
        "Read excl_wce.",
        "| diacritics | audio | these units have no marks |",
        "Set aside: train.tsv:7: no audio",
        "    run.sh --corpus data --set=acoustic.encoder=openai/x",
        "| acoustic | 2:05 | 4:00 | 1.50 |",
        "rapidfuzz",
    ):
        assert expected in page


def test_the_page_has_no_paths_and_no_live_markup(work):
    page = read(work, "RESULTS.md")
    assert work.parent.name not in page + read(work, "results.json")
    assert page.count("<img") == page.count("\\<img") > 0


def test_the_step_runs_once_and_quotes_the_command_that_called_it(work):
    command = [STEP, "--work", work, *(work / n for n in ("data", "overlap", "decode", "again"))]
    driver = work / "run.sh"
    driver.write_text(f"export NUTQ_DRIVER=$$\n{shlex.join(map(str, command))}\nexit\n")
    command = ["bash", driver, "--work", work, "--nj", "2"]
    environment = os.environ | {"NUTQ_PYTHON": sys.executable}
    logs = [
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
        for _ in range(2)
    ]
    assert "running" in logs[0]
    assert "up to date" in logs[1]
    assert "    run.sh --work 'a work folder' --nj 2\n" in (work / "again/RESULTS.md").read_text()
    assert (work / "again/results.json").read_text(encoding="utf-8") == read(work, "results.json")
