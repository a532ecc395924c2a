"""Phrases that the reports, the commands and the workbench share."""


def count_of(number: int, noun: str, plural: str = "") -> str:
    """Return such as `1 block` or `1,200 blocks`. Give the `plural` unless it just adds an s."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"
