"""The corpus that `nutq align --segments` adds to: train.tsv, and left_out.tsv for the rest."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from hashlib import sha256
from pathlib import Path

import soundfile

from nutq.cli.inference import check_not_an_input, output_stream
from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.errors import UserError
from nutq.recognizer.alignment_formats import Aligned
from nutq.tables import Row, read_table, write_table

_TABLES = {
    "train.tsv": ("id", "path", "start", "end", "speaker", "text"),
    "left_out.tsv": ("id", "path", "start", "end", "why", "text"),
}


class SegmentTables:
    """Earlier rows stay, but for those of a recording that is aligned again."""

    def __init__(self, folder: Path, inputs: Collection[Path], output: Path | None) -> None:
        self._folder, self._earlier = folder, []
        for name, columns in _TABLES.items():
            check_not_an_input(table := folder / name, inputs)
            if output and output.resolve() == table.resolve():
                raise UserError(f"{output}: --segments writes this file; choose another --output")
            rows = read_table(table, ["path"]) if table.exists() else []
            if any(tuple(row) != columns for row in rows):
                raise UserError(f"{table}: was not made by --segments; choose another folder")
            self._earlier.append(rows)

    def add(self, results: Sequence[tuple[Row, Aligned]]) -> None:
        from nutq.refine.segments import training_segments

        paths = {audio: self._trainable(audio) for audio in {row.audio for row, _ in results}}
        again = {path.resolve() for path in paths.values()}
        kept, left_out = (
            [dict(row) for row in rows if row.audio.resolve() not in again]
            for rows in self._earlier
        )
        taken = {row["id"].rpartition("-")[0] for row in kept}
        for row, result in results:
            name = row["id"]
            while name in taken:
                name += "_"
            taken.add(name)
            segments, rest = training_segments(row["text"], result.alignment.match)
            cells = {"id": name, "path": str(paths[row.audio]), "speaker": result.speaker or name}
            left_out += [cells | each.cells(result.offset) for each in rest]
            kept += [
                cells | each.cells(result.offset) | {"id": f"{name}-{number:04}"}
                for number, each in enumerate(segments, 1)
            ]
        for (name, columns), rows in zip(_TABLES.items(), (kept, left_out), strict=True):
            with output_stream(self._folder / name, ()) as stream:
                write_table(stream, rows, columns)

    def _trainable(self, audio: Path) -> Path:
        """Training reads only the plain formats, so the sound of any other is kept as flac."""
        try:
            with Clip(audio).open():
                return audio.absolute()
        except UserError:
            digest = sha256(bytes(audio.resolve())).hexdigest()[:8]
        copy = (self._folder / "audio" / f"{audio.stem}-{digest}.flac").absolute()
        copy.parent.mkdir(parents=True, exist_ok=True)
        with soundfile.SoundFile(copy, "w", SAMPLE_RATE, 1) as file:
            for block in Clip(audio).blocks():
                file.write(block.clip(-1, 1))
        return copy
