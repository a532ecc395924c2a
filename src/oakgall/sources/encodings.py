"""The letters of a text file. chardet names its encoding, and a name that may be misspelt is never passed."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from oakgall.errors import InputError

# What spreadsheets write. Among all that chardet knows, a short table is misread more often.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "cp437", "cp850"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)
CLEAR_LEAD = 1.9  # times the confidence of the next reading
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*[^\x00-\x7f](?:[A-Za-z]|[^\x00-\x7f])*")
_PUNCTUATION = re.compile("[\u2018\u2019\u201c\u201d\u2013\u2014\u2026\xa0\xab\xbb\xb0\xb5\xba\xaa]")


def decode_text(path: Path, data: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS
    )
    readings: dict[str, tuple[str, float]] = {}
    for guess in guesses:
        with suppress(UnicodeDecodeError):
            encoding = guess["encoding"] or "utf-8"
            readings.setdefault(data.decode(encoding), (encoding.lower(), guess["confidence"]))
    if not readings:
        raise InputError(f"{path} is not a table in a known encoding. Save it as CSV UTF-8.")
    text = next(iter(readings))
    if "\0" in text:
        raise InputError(f"{path} holds null bytes, so is damaged or is no table. Save it as CSV UTF-8.")
    return (
        text
        if len(readings) == 1 or readings[text][0].startswith("utf")
        else _only_sound(path, data, readings)
    )


def _only_sound(path: Path, data: bytes, readings: dict[str, tuple[str, float]]) -> str:
    """A few accented letters cannot tell one code page from another, and the Western one is the usual."""
    garbled = {text: sum(map(_is_garbled, set(_WORD.findall(text)))) for text in readings}
    best, *rivals = [text for text in readings if garbled[text] == min(garbled.values())]
    is_western = best == data.decode("cp1252", errors="replace")
    if not rivals or is_western or readings[best][1] >= CLEAR_LEAD * readings[rivals[0]][1]:
        return best
    words = zip(_WORD.findall(best), _WORD.findall(rivals[0]), strict=False)
    one, other = next((pair for pair in words if pair[0] != pair[1]), ("", ""))
    raise InputError(
        f"{path} is in an old code page, and its letters cannot be told for certain: “{one[:40]}” may be "
        f"“{other[:40]}”. Save it as CSV UTF-8, or as .xlsx."
    )


def _is_garbled(text: str) -> bool:
    """No word has a symbol among its letters, mixes Latin with another alphabet, or changes case within."""
    for word in _PUNCTUATION.split(text):
        if not any(map(str.isalpha, word)):
            continue
        scripts = {unicodedata.name(letter, "?").split()[0] for letter in word}
        if not word.isalpha() or ("LATIN" in scripts and scripts - {"LATIN", "CJK", "HIRAGANA", "KATAKANA"}):
            return True
        if not word.isupper() and any(letter.isupper() and not letter.isascii() for letter in word[1:]):
            return True
    return False
