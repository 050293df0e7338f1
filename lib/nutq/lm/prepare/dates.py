"""Dates and times of day as bare Arabic words."""

# Right-to-left words are easier to read in one string than in a list.
# ruff: noqa: SIM905

from nutq.lm.prepare.numbers import cardinal, ordinal

_SOLAR = "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر".split()
_LUNAR = (
    "محرم، صفر، ربيع الأول، ربيع الآخر، جمادى الأولى، جمادى الآخرة، رجب، شعبان، رمضان، شوال، "
    "ذي القعدة، ذي الحجة"
).split("، ")
_LUNAR_YEARS, _SOLAR_YEARS = range(1300, 1500), range(1800, 2100)


def day_and_month(day: int, month: int, year: int) -> str | None:
    """The year tells the calendar. None if these numbers are no date."""
    months = _LUNAR if year in _LUNAR_YEARS else _SOLAR if year in _SOLAR_YEARS else []
    if 1 <= day <= 31 and 1 <= month <= len(months):
        return f"{ordinal(day)} من {months[month - 1]}"
    return None


def clock_time(hour: int, minute: int) -> str:
    hour = hour % 12 or 12
    said = "الواحدة" if hour == 1 else ordinal(hour, feminine=True)
    named = {0: "", 1: " ودقيقة", 2: " ودقيقتين", 15: " والربع", 30: " والنصف"}
    minutes = f" و{cardinal(minute, feminine=True)} {'دقائق' if minute <= 10 else 'دقيقة'}"
    return said + named.get(minute, minutes)
