"""Numbers as bare Arabic words, in the oblique case (عشرين, ألفين) that speakers favour."""

# Right-to-left words are easier to read in one string than in a list.
# ruff: noqa: SIM905

import re

_DIGITS = "صفر واحد اثنين ثلاثة أربعة خمسة ستة سبعة ثمانية تسعة عشرة".split()
_BEFORE_FEMININE = "صفر واحدة اثنتين ثلاث أربع خمس ست سبع ثماني تسع عشر".split()
_ORDINALS = dict(enumerate("حادي ثاني ثالث رابع خامس سادس سابع ثامن تاسع عاشر".split(), 1))
_TENS = dict(enumerate("عشرين ثلاثين أربعين خمسين ستين سبعين ثمانين تسعين".split(), 2))
_HUNDREDS = dict(
    enumerate("مئة مئتين ثلاثمئة أربعمئة خمسمئة ستمئة سبعمئة ثمانمئة تسعمئة".split(), 1)
)
_SCALES = (
    (10**12, "تريليون", "تريليونات"),
    (10**9, "مليار", "مليارات"),
    (10**6, "مليون", "ملايين"),
    (10**3, "ألف", "آلاف"),
)
_FINAL_DUAL = re.compile("(مئت|ألف|ليون|مليار)ين$")
_MOST_DIGITS = 15
# One dot before three digits is a decimal point, as in 1.125, unless they are zeros.
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3}){2,}|\.000))(?:[.,](\d+))?")


def cardinal(number: int, feminine: bool = False) -> str:
    """A whole number below 10^15; `feminine` is the gender of what is counted."""
    parts = []
    for scale, singular, plural in _SCALES:
        count, number = divmod(number, scale)
        if count:
            parts.append(_scaled(count, singular, plural))
    hundreds, number = divmod(number, 100)
    if hundreds:
        parts.append(_HUNDREDS[hundreds])
    if number or not parts:
        parts.append(_below_hundred(number, feminine))
    return " و".join(parts)


def ordinal(number: int, feminine: bool = False) -> str:
    """With its article. From 100 on, and for the tens, the cardinal serves."""
    tens, unit = divmod(number, 10)
    if number == 1:
        return "الأولى" if feminine else "الأول"
    if number != 10 and (unit == 0 or number > 100):
        return with_article(cardinal(number))
    first = "ال" + _ORDINALS[unit or 10] + "ة" * feminine
    if number <= 10:
        return first
    return f"{first} عشر{'ة' * feminine}" if tens == 1 else f"{first} وال{_TENS[tens]}"


def with_article(said: str) -> str:
    return "ال" + re.sub(" و(?!احد)", " وال", said)


def in_construct(said: str) -> str:
    """A dual loses its nun before what it counts: مئتي ريال."""
    return _FINAL_DUAL.sub(r"\1ي", said)


def read_number(written: str, feminine: bool = False) -> str:
    """Digits with any points and commas: grouped thousands, a decimal, or a chain like 1.2.3."""
    if grouped := _GROUPED.fullmatch(written):
        parts = [re.sub("[.,]", "", grouped[1]), *filter(None, [grouped[2]])]
    else:
        parts = re.split("[.,]", written)
    if len(parts) == 1:
        return _read_digits(parts[0], feminine)
    return (" فاصلة " if len(parts) == 2 else " ").join(map(_read_digits, parts))


def digit_by_digit(digits: str) -> str:
    return " ".join(_DIGITS[int(digit)] for digit in digits)


def _read_digits(digits: str, feminine: bool = False) -> str:
    """Codes and telephone numbers are read digit by digit."""
    if digits.startswith("0") or len(digits) > _MOST_DIGITS:
        return digit_by_digit(digits)
    return cardinal(int(digits), feminine)


def _below_hundred(number: int, feminine: bool) -> str:
    units = _BEFORE_FEMININE if feminine else _DIGITS
    tens, unit = divmod(number, 10)
    if number <= 10:
        return units[number]
    if tens == 1:
        special = {1: "إحدى", 2: "اثنتي"} if feminine else {1: "أحد", 2: "اثني"}
        return f"{special.get(unit, units[unit])} عشر{'ة' * feminine}"
    first = {1: "إحدى", 8: "ثمان"}.get(unit, units[unit]) if feminine else units[unit]
    return f"{first} و{_TENS[tens]}" if unit else _TENS[tens]


def _scaled(count: int, singular: str, plural: str) -> str:
    """So many thousands or millions: the noun agrees with the last number said."""
    rest = count % 100
    if rest in (1, 2):
        last = singular if rest == 1 else singular + "ين"
        return last if count == rest else f"{_scaled(count - rest, singular, plural)} و{last}"
    return f"{in_construct(cardinal(count))} {plural if 3 <= rest <= 10 else singular}"
