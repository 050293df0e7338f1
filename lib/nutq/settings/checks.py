"""Rules that sections apply to their own values."""


def require(holds: bool, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


def positive(section: object, *keys: str) -> None:
    for key in keys:
        require(getattr(section, key) > 0, f"{key} must be positive")


def not_negative(section: object, *keys: str) -> None:
    for key in keys:
        require(getattr(section, key) >= 0, f"{key} cannot be negative")


def fractions(section: object, *keys: str) -> None:
    for key in keys:
        require(0 <= getattr(section, key) <= 1, f"{key} must lie between 0 and 1")
