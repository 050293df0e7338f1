"""text2tashkeel's default model, a line a call as it advises, and a process for each core.

usage: python benchmarks/peers/text_peer.py IN OUT
"""

import os
import sys
from multiprocessing import Pool

os.environ["TT_ORT_THREADS"] = "1"

from text2tashkeel import Diacritizer

MODEL = Diacritizer()


def marked(line):
    return MODEL.diacritize(line.rstrip("\n")) + "\n"


if __name__ == "__main__":
    with (
        open(sys.argv[1], encoding="utf-8") as lines,
        open(sys.argv[2], "w", encoding="utf-8") as output,
        Pool(len(os.sched_getaffinity(0))) as pool,
    ):
        output.writelines(pool.imap(marked, lines, chunksize=16))
