"""LIMSI's 37 phones, and the rules that pronounce a vowelled word in them.

A phone is one character. Consonants are written as in Buckwalter's transliteration, in which the
rules read their input too: there A is alif, p is ta marbuta, ~ shadda, o sukun and ` dagger alif.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import product

from nutq.text import to_buckwalter

CONSONANTS = "'btvjHxd*rzs$SDTZEgfqklmnhwy"
FOREIGN_CONSONANTS = "PVG"  # /p/, /v/ and /g/
VOWELS = "aiuAIU"  # short, then long
PHONES = CONSONANTS + FOREIGN_CONSONANTS + VOWELS
SUN_LETTERS = "tvd*rzs$SDTZln"

_Rules = list[tuple[re.Pattern[str], str]]

_C = f"[{CONSONANTS}{FOREIGN_CONSONANTS}JR>&<}}]"
_SUN = f"[{SUN_LETTERS}]"
_VOWELLESS = "(?![aiuFNK~`AU])"
_AND = "(?:>a)?(?:[wf]a?)?"
_PREFIXES = f"{_AND}(?:bi?|ka?|l[ai]?)?"
_ARTICLE = f"^({_AND}(?:(?:bi?|ka?|ta)?Aa?|l[ai]?)|\\|)l"

# The letters that open some suras are read by their names.
_OPENINGS = {"Alm", "AlmS", "Alr", "Almr", "khyES", "Tsm", "Ts", "ys", "S", "Hm", "Esq", "q", "n"}
_NAMES = {
    **{"A": "'alif", "l": "lAm", "m": "mIm", "S": "SAd", "r": "rA", "k": "kAf", "h": "hA"},
    **{"y": "yA", "E": "Eayn", "T": "TA", "s": "sIn", "H": "HA", "q": "qAf", "n": "nUn"},
}


def _rules(*rules: tuple[str, str]) -> _Rules:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


# Words with a long vowel that is not written, or a letter that is not said, respelt as they sound.
_IRREGULAR = _rules(
    (f"^({_AND}(?:bi?|ta)?Aa?|\\|)ll~?a?`?(?=h[aiuo]?$|hu?m~?a?$)", r"\1ll~aA"),  # الله، اللهم
    (f"^({_AND})li?l?l~?a?`?(?=h[io]?$)", r"\1lil~aA"),  # لله
    (f"^({_PREFIXES}h)a?(?=\\*(?:a?A|a?Ani?|a?yo?ni?|i?h[io]?|iy)$)", r"\1aA"),  # هذا، هذه
    (f"^({_PREFIXES}h)a?(?=&u?la?A'|ka?\\*a?A$|hu?na?A$)", r"\1aA"),  # هؤلاء، هكذا، ههنا
    (f"^({_PREFIXES}\\*)a?(?=li?k)", r"\1aA"),  # ذلك
    (f"^({_AND}l)a?(?=ki?n)", r"\1aA"),  # لكن
    (f"^({_PREFIXES})>u?wla?`?(?=}}i?k)", r"\1>ulaA"),  # أولئك
    (f"^({_PREFIXES}>u)w(?=l(?:uwA?|iy|aAt[ui]?|aA'i?)$)", r"\1"),  # أولو، أولات
    ("(<i?l)a?(?=h(?!a?Am))", r"\1aA"),  # إله
    ("(r~?a?Ho?m)a?(?=n[aiuo]?$)", r"\1aA"),  # الرحمن
    ("(s~?a?m)a?(?=wa?At)", r"\1aA"),  # السموات
    ("(<i?so?H)a?(?=qa?$)", r"\1aA"),  # إسحق
    ("(<i?so?m)a?(?=Ei?yl)", r"\1aA"),  # إسمعيل
    (f"^({_PREFIXES}h)a?(?=ru?wn[au]?$)", r"\1aA"),  # هرون
    ("^Ta?`?ha?`?$", "TaAhaA"),  # طه
    ("(da?Awu)(?=d)", r"\1w"),  # داود
    ("(Eamor[uiNK]?)w$", r"\1"),  # عمرو
    ("aw`(?:(?=p)|A$)", "aA"),  # الصلوٰة، الربوٰا
)
# One search for the letters of any of them spares nearly every word the rules above.
_MAY_BE_IRREGULAR = re.compile(r"h|\*|ki?n|>u?wl|Ho?m|wa?At|so?[Hm]|Awu|Eamor|w`").search

_SPELLINGS = _rules(
    ("(?<=i)Y|Y(?=[aiuo~])", "y"),  # alif maqsura written for ya
    (f"{_ARTICLE}oAi(?={_C}[o~])", r"\1liA"),  # الْاِسْم, as many write الِاسْم
    (f"{_ARTICLE}(?:o?({_SUN})~|({_SUN})(?=.))", r"\1L\2\3~"),  # L is the lam before a sun letter
    (f"(?<=[aiu])(?![wy]){_C}(?={_C}~)", ""),  # a bare consonant joins a doubled one: أَرَدتُّمْ
)
# Hamzat al-wasl stands before two consonants. After a prefix only its context tells it from a long
# vowel, as in وَاتَّقُوا and فَارٌّ.
_CLUSTER = f"(?:L|{_C}o?{_C}|[tvd*zsSDTZlnm]~|liA|lo?\\|)"
_WASL = re.compile(f"A([aiu]?)(?={_CLUSTER})")
_WASL_AFTER_PREFIX = re.compile(
    f"^({_AND}(?:ka?(?=Aa?[lL])|ta(?=Aa?L)|la|bi?)?)A[aiu]?(?={_CLUSTER})"
)
_OPENS_WITH_A = re.compile(f"Aa?l(?!o{_SUN}(?!~))").match  # the article; but الْتَقَى is a verb
# As in اكْتُبْ and اتُّبِعَ, but not where the damma belongs to an ending: ابْنُ، امْشُوا
_OPENS_WITH_U = re.compile(
    f"A(?!so?m|bo?n|mo?r|(?:mo[$D]|qoD|}}ot|rom|hod|soq)uw){_C}(?:o{_C}|~)u"
).match
_TWO_HAMZAS = re.compile(f"^'([iu])'(?={_C})")  # the second lengthens the vowel: ائْتُوا is 'ItU

_AT_A_PAUSE = _rules(
    ("p[aiuFNK]$", "p"),
    ("F[AY]?$", "aA"),
    (f"(?<=.)({_C}~?)[aiuNK]$", r"\1"),
)
_SOUNDS = _rules(
    ("^A(?=[aiu])", "'"),  # an alif that carries a vowel is a hamza left unwritten
    ("^A", "'a"),
    ("(?<=i)A|(?:(?<=uw)|(?<=aw)|(?<=w[ou]))A$", ""),  # silent: بِاسْمِ، مِائَة، قَالُوا
    ("<(?![aiuFNK])", "'i"),
    ("p(?=o?$)", "h"),  # ta marbuta with no vowel after it
    ("F[AY]", "F"),
    ("a?(?:[AY]`?|`[AY]?)", "A"),
    (f"(?:u|(?<={_C}))w{_VOWELLESS}", "U"),
    (f"(?:i|(?<={_C}))y{_VOWELLESS}", "I"),
    ("(.)~", r"\1\1"),
)
_LETTER_SOUNDS = str.maketrans(
    {"F": "an", "N": "un", "K": "in", "p": "t", "|": "'A", "J": "t$", "R": "j"}
    | dict.fromkeys(">&<}", "'")
    | dict.fromkeys("o~L", "")
)


def pronounce(form: str, pause_probability: float) -> list[tuple[str, float]]:
    """A normalized Arabic word's pronunciations with their probabilities, likeliest first.

    A pause before the word sounds its hamzat al-wasl, and a pause after it takes its ending."""
    word = to_buckwalter(form)
    if word in _OPENINGS:
        return [("".join(map(_NAMES.__getitem__, word)), 1.0)]
    if _MAY_BE_IRREGULAR(word):
        word = _apply(_IRREGULAR, word)
    onset = "a" if _OPENS_WITH_A(word) else "u" if _OPENS_WITH_U(word) else "i"
    word = _apply(_SPELLINGS, word)
    starts = [("", 1.0)]
    if wasl := _WASL.match(word):
        word = word[wasl.end() :]
        starts = [("", 1 - pause_probability), ("'" + (wasl[1] or onset), pause_probability)]
    elif not word.startswith("A"):
        word = _WASL_AFTER_PREFIX.sub(r"\1", word)
    pausal = _apply(_AT_A_PAUSE, word)
    ends = [(_sounds(word), 1.0)]
    if pausal != word:
        ends = [(ends[0][0], 1 - pause_probability), (_sounds(pausal), pause_probability)]
    variants: dict[str, float] = defaultdict(float)
    for (start, start_probability), (end, end_probability) in product(starts, ends):
        said = _TWO_HAMZAS.sub(lambda vowel: "'" + vowel[1].upper(), start + end) if start else end
        variants[said] += start_probability * end_probability
    spoken = [(phones, probability) for phones, probability in variants.items() if probability]
    return sorted(spoken, key=lambda variant: -variant[1])


def _sounds(word: str) -> str:
    return _apply(_SOUNDS, word).translate(_LETTER_SOUNDS)


def _apply(rules: _Rules, word: str) -> str:
    for pattern, replacement in rules:
        word = pattern.sub(replacement, word)
    return word
