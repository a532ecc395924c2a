"""Fonts for the letters that Matplotlib's own lacks, such as Chinese or Devanagari."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def find_letters(text: Text) -> None:
    """Add to a text's fonts those of this machine that it needs. What none has is drawn as a box."""
    if (said := text.get_text()).isascii():
        return
    own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    lacking = {letter for letter in said if letter.isprintable() and not own.get_char_index(ord(letter))}
    found = [family for letter in sorted(lacking) if (family := _family_with(letter))]
    text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *found])))


_chosen: dict[str, FT2Font] = {}  # asked first, so that one script is drawn in one font


@cache
def _family_with(letter: str) -> str | None:
    for family, font in _chosen.items():
        if font.get_char_index(ord(letter)):
            return family
    for file in _font_files():
        with suppress(OSError, RuntimeError, ValueError):  # a file that FreeType cannot use
            if (font := FT2Font(file)).get_char_index(ord(letter)) and "Last" not in font.family_name:
                font_manager.fontManager.addfont(file)  # Matplotlib's list lacks what was installed after it
                _chosen[font.family_name] = font
                return font.family_name
    return None


@cache
def _font_files() -> list[str]:
    return sorted(font_manager.findSystemFonts(), key=lambda file: ("Regular" not in file, file))
