"""Typed settings: one frozen dataclass per section, which alone holds that section's defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """Every section, under the name that it has in a TOML file and in `--set section.key=value`."""

    # Sections are frozen, so one instance can be the default: `lm: LmSettings = LmSettings()`.
