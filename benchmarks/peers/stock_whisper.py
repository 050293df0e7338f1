"""Transcribes a work folder's test sets with faster-whisper, and scores them as nutq's are.

Run again after an interruption, it carries on. Needs `pip install faster-whisper`.
"""

import argparse
import json
import time
from pathlib import Path

from faster_whisper import WhisperModel

from nutq.corpus.audio import SAMPLE_RATE, Clip
from nutq.corpus.sets import read_sets
from nutq.score import score_asr
from nutq.tables import markdown_table

# One temperature turns off the fallback, whose sampling would make runs differ.
OPTIONS = {"language": "ar", "without_timestamps": True, "temperature": 0.0, "max_new_tokens": 100}


def transcribed(model, rows, beam, file):
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    done = [json.loads(line) for line in lines]
    with file.open("a", encoding="utf-8") as stream:
        for row in rows[len(done) :]:
            samples, start = Clip.from_row(row).read(), time.process_time()
            segments, _ = model.transcribe(samples, beam_size=beam, **OPTIONS)
            text = " ".join(segment.text for segment in segments)
            spent = time.process_time() - start
            done.append({"text": text, "seconds": len(samples) / SAMPLE_RATE, "cpu": spent})
            print(json.dumps(done[-1], ensure_ascii=False), file=stream, flush=True)
    return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder data/ of a run")
    parser.add_argument("out", type=Path, help="keeps the transcripts")
    parser.add_argument("--model", default="small", help="a name, or a converted folder")
    parser.add_argument("--beam", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    model = WhisperModel(args.model, "cpu", compute_type="int8", cpu_threads=args.threads)
    args.out.mkdir(parents=True, exist_ok=True)
    table = []
    for name, rows in read_sets(args.data / "test").items():
        done = transcribed(model, rows, args.beam, args.out / f"{name.replace('/', '.')}.jsonl")
        scores = score_asr([row["text"] for row in rows], [clip["text"] for clip in done]).pooled()
        speed = sum(clip["seconds"] for clip in done) / sum(clip["cpu"] for clip in done)
        table.append(
            {
                "Set": name,
                "Lexical WER": f"{scores['wer_lexical']:.2f}",
                "Lexical CER": f"{scores['cer_lexical']:.2f}",
                "Seconds of speech a CPU second": f"{speed:.1f}",
            }
        )
    print(markdown_table(table))


if __name__ == "__main__":
    main()
