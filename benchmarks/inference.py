"""Wall time of transcribing and diacritizing, by command and in Python, small and large.

usage: python benchmarks/inference.py WORK SET TEXT
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nutq
from nutq.tables import markdown_table, read_lines, read_table, write_table
from nutq.text import strip_marks


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return f"{time.perf_counter() - start:.2f}"


def main(work, name, text, scratch):
    model = nutq.load(work / "model")
    rows = read_table(work / "data/test/tables" / f"{name}.tsv")
    rows = [{**row, "text": strip_marks(row["text"])} for row in rows]
    lines = [strip_marks(line) + "\n" for line in read_lines(text)]
    model.transcribe(rows[0]["path"])  # loads every part

    def command(verb, file):
        line = [sys.executable, "-m", "nutq", verb, "--model", work / "model", file]
        return seconds(subprocess.run, line, check=True, capture_output=True)

    calls = {
        "transcribe": lambda row: model.transcribe(row["path"]),
        "diacritize": lambda row: model.diacritize(row["text"], row["path"]),
    }
    for clips in (rows[:1], rows):
        write_table(table := scratch / "clips.tsv", clips)
        size = f"{sum(float(row['duration']) for row in clips):,.0f} s of speech"
        for verb, call in calls.items():
            yield verb, size, command(verb, table), seconds(list, map(call, clips))
    for some in (lines[:1], lines):
        (file := scratch / "lines.txt").write_text("".join(some), encoding="utf-8")
        size = f"{sum(map(len, some)):,} characters, no audio"
        yield "diacritize", size, command("diacritize", file), seconds(model.diacritize_lines, some)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        figures = main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), Path(folder))
        header = ("Task", "Input", "Whole command (s)", "Python, model loaded (s)")
        print(markdown_table([dict(zip(header, row, strict=True)) for row in figures]))
