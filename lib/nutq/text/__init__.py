"""The Arabic script: letters, mark classes, normalization and Buckwalter."""

from nutq.text.buckwalter import from_buckwalter, to_buckwalter
from nutq.text.clauses import split_clauses
from nutq.text.parsing import (
    Word,
    add_marks,
    arabic_letters,
    normalize,
    parse,
    with_classes,
    with_forms,
)
from nutq.text.script import (
    LETTERS,
    MARK_CLASS,
    MARKS,
    is_arabic,
    join_marks,
    split_marks,
    strip_daggers,
    strip_marks,
)
from nutq.text.vowelling import (
    ANY_MARK,
    Vowelling,
    allowed_marks,
    infer_vowelling,
    is_fully_marked,
)

__all__ = [
    "ANY_MARK",
    "LETTERS",
    "MARKS",
    "MARK_CLASS",
    "Vowelling",
    "Word",
    "add_marks",
    "allowed_marks",
    "arabic_letters",
    "from_buckwalter",
    "infer_vowelling",
    "is_arabic",
    "is_fully_marked",
    "join_marks",
    "normalize",
    "parse",
    "split_clauses",
    "split_marks",
    "strip_daggers",
    "strip_marks",
    "to_buckwalter",
    "with_classes",
    "with_forms",
]
