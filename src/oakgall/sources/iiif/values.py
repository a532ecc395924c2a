"""The many ways in which IIIF documents write a list, an identifier and a text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html.parser import HTMLParser
from typing import Any, TypeAlias

from oakgall.errors import InputError

Json: TypeAlias = Any

# The tags that the specification allows, and those that libraries add. "<1r>" is a label, and stays one.
_MARKUP = re.compile(r"(?i)</?(a|b|br|div|em|i|img|li|p|small|span|strong|sub|sup|ul)(\s[^<>]*)?/?>")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@contextmanager
def naming_faults(source: str) -> Iterator[None]:
    """Report a document whose parts are missing, or of the wrong type."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else printable(str(error))
        raise InputError(f"{source} is not valid IIIF ({fault}). Tell whoever published it.") from error


def listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]


def identifier(node: Json) -> str:
    found = node if isinstance(node, str) else node.get("id") or node.get("@id") or ""
    return _UNPRINTABLE.sub("", found).strip()


def type_of(node: Json) -> str:
    """Return a type in lower case, without its prefix: `sc:Canvas` and `Canvas` are both `canvas`."""
    found = listed(node.get("type") or node.get("@type")) if isinstance(node, dict) else []
    return str(found[0]).rpartition(":")[2].lower() if found else ""


def text(value: Json) -> str:
    """Return a label or value as one line of plain text, in English if there is a choice."""
    by_language: dict[str, list[str]] = {}
    for language, words in _in_languages(value):
        by_language.setdefault(language.partition("-")[0], []).append(_plain(words))
    neutral = by_language.pop("none", [])
    chosen = by_language.get("en") or by_language.get("eng") or next(iter(by_language.values()), [])
    return "; ".join(filter(None, dict.fromkeys([*chosen, *neutral])))


def printable(words: str) -> str:
    """Return a stranger's words without the codes that would steer a terminal."""
    return " ".join(_UNPRINTABLE.sub(" ", words).split())


def _in_languages(value: Json) -> Iterator[tuple[str, str]]:
    for one in listed(value):
        if not isinstance(one, dict):
            yield "none", "" if one is None else str(one)
        elif "@value" in one:
            yield one.get("@language") or "none", str(one["@value"])
        elif "@id" in one:
            yield "none", identifier(one)
        else:
            yield from ((language, str(words)) for language, each in one.items() for words in listed(each))


def _plain(words: str) -> str:
    if _MARKUP.search(words):
        reader = _TextOfHtml()
        reader.feed(words.replace("<![", "&lt;!["))  # on most of which the parser fails an assertion
        reader.close()
        words = "".join(reader.parts)
    return printable(words)


class _TextOfHtml(HTMLParser):
    """Keeps the words, and each link's address after them, since it may be that of a licence."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._link = dict(attrs).get("href") or ""
        elif tag in ("br", "div", "li", "p"):
            self.parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link and self.parts[-1:] != [self._link]:
            self.parts.append(f" ({self._link})")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)
