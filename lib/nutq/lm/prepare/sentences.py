"""Lines of raw text cut into sentences, without markup, tables and lists."""

# Right-to-left words are easier to read in one string than in a list.
# ruff: noqa: SIM905

import html
import re
from collections import Counter
from collections.abc import Iterator

from nutq.lm.prepare.spoken import ARABIC
from nutq.text import LETTERS
from nutq.text.characters import plain

_UNUSUAL = re.compile(f"[^{ARABIC} -~،؛؟«»]")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|unk)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_FOOTNOTE = re.compile(r"\[ ?\d+ ?\]")
_CELL_BORDER = re.compile(r"[\t|]")
_LETTER_NAMES = "إن ان إم ام إس اس إف اف إل آر آي اي إي أو يو بي سي دي تي جي".split()
_SENTENCE_END = re.compile(
    r"[.!?؟؛…•●▪\n]"
    r"(?!(?<=[A-Za-z0-9/][.?])[A-Za-z0-9])"  # in a number or an address
    rf"(?:(?<=\d[مه]\.)|(?<=\d [مه]\.)|"  # 2015م. may end a sentence,
    rf"(?<!(?<![{ARABIC}A-Za-z])[{LETTERS}A-Z]\.)(?<!(?<![{ARABIC}])و[دأ]\.))"  # but no initial
    rf"(?!(?<=(?<![{ARABIC}])(?:{'|'.join(_LETTER_NAMES)})\.)[{LETTERS}])"  # nor بي.بي.سي
)
_ITEM_NUMBER = re.compile(r"\s*(?:\( ?)?\d{1,5} ?[-–)] *(?![\d\s])")
_ITEM_BORDERS = ("،", ",", ";", " - ", " – ", " / ")
_ARABIC_LETTER = re.compile(f"[{LETTERS}]")
_WORD = re.compile(f"[{ARABIC}]{{2,}}")
_NUMBER = re.compile("[0-9](?:[.,:/]?[0-9])*")

_SHORTEST_PROSE_CELL = 5  # words
_SHORTEST_LIST = 8  # items
_LONGEST_ITEMS = 2.5  # words, on average


def plain_characters(text: str) -> str:
    return _UNUSUAL.sub(lambda match: plain(match[0]), text)


def split_sentences(line: str, drop_lists: bool, dropped: Counter[str]) -> Iterator[str]:
    """A line's sentences, in plain characters. What is left out is counted in `dropped`."""
    if "<" in line:
        line = _TAG.sub(lambda tag: "" if _INLINE_TAG.match(tag[0]) else "\n", line)
    line = plain_characters(_ENTITY.sub(lambda entity: html.unescape(entity[0]), line))
    line = _FOOTNOTE.sub(" ", line)
    if drop_lists and ("\t" in line or "|" in line):
        line = _prose_cells(line, dropped)
    for sentence in _SENTENCE_END.split(line):
        if not _ARABIC_LETTER.search(sentence):
            if any(map(str.isalnum, sentence)):
                dropped["not Arabic"] += 1
        elif drop_lists and _is_list(sentence):
            dropped["lists"] += 1
        else:
            item_number = _ITEM_NUMBER.match(sentence)
            yield sentence[item_number.end() :] if item_number else sentence


def _prose_cells(line: str, dropped: Counter[str]) -> str:
    """Of a table's row, only the cells long enough to be sentences."""
    cells = [cell for cell in _CELL_BORDER.split(line) if cell.strip()]
    if len(cells) < 3:
        return "\n".join(cells)
    prose = [cell for cell in cells if len(cell.split()) >= _SHORTEST_PROSE_CELL]
    dropped["table cells"] += len(cells) - len(prose)
    return "\n".join(prose)


def _is_list(sentence: str) -> bool:
    """Mostly numbers, or a long run of short items. Being short is no sign of a list."""
    numbers = len(_NUMBER.findall(sentence))
    items = sum(map(sentence.count, _ITEM_BORDERS)) + 1
    if numbers < 3 and items < _SHORTEST_LIST:
        return False
    words = len(_WORD.findall(sentence))
    return numbers >= max(words, 3) or (items >= _SHORTEST_LIST and words <= _LONGEST_ITEMS * items)
