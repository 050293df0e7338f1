"""Import CV-18 NER from a folder that holds its CSV for each split, at any depth, and Common Voice
18's clips/. As in the paper, transcripts are normalized, and those without an entity left out."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli import run_command
from nutq.cli.options import add_settings_arguments, settings_from
from nutq.corpus.importing import import_sets
from nutq.errors import UserError
from nutq.progress import notify
from nutq.score.normalization import fold_for_entities
from nutq.tables import Row
from nutq.tables.tagged import cells_of, read_tagged, tagged_in

_SPLITS = {"train": "train", "dev": "dev|val", "test": "test"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("out", type=Path, metavar="OUT")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    corpus = args.corpus.absolute()
    places = (corpus / "clips", corpus / "ar" / "clips", *corpus.glob("*/ar/clips"))
    if not (clips := next(filter(Path.is_dir, places), None)):
        raise UserError(f"{corpus}: has no clips/ or ar/clips/; put or link Common Voice's there")
    lists = sorted(corpus.rglob("*.csv"))
    sets = {}
    for split, pattern in _SPLITS.items():
        found = [file for file in lists if re.search(pattern, file.stem, re.IGNORECASE)]
        if len(found) != 1:
            raise UserError(f"{corpus}: needs one .csv named after {split}, and has {len(found)}")
        sets[f"{corpus.name}/{split}"] = _rows(found[0], clips)
    import_sets(sets, args.out, settings_from(args).data.skip_bad_rows)


def _rows(file: Path, clips: Path) -> list[Row]:
    rows, kept, strays = read_tagged(file), [], 0
    for row in rows:
        if "path" not in row:
            raise UserError(f"{row.where}: write a clip's file name, a comma and its sentence")
        strays += (written := tagged_in(row)).strays
        if (sentence := written.mended().rewritten(fold_for_entities)).spans:
            row.update(cells_of(sentence), path=str(clips / Path(row["path"]).name))
            kept.append(row)
    notify(f"{file.name}: {len(kept)} of {len(rows)} have an entity; {strays} stray I- tags mended")
    return kept


if __name__ == "__main__":
    run_command("local/cv18_ner.py", __doc__, add_arguments, run)
