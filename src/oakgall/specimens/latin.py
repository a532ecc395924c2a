"""Text that looks like Latin and means nothing."""

from numpy.random import Generator

from oakgall.specimens.chance import pick

INITIALS = "ABCDEFGHILMNOPQRSTV"

_STEMS = """
    anim aqu arbor ann bell benign cael caus civit consili corpor cur dict doctrin domin exempl effect
    fabul fortun flor gener glori grat herb histori honor imperi ingeni iust labor liber litter lumin
    magn memori mund natur nomin numer oper orat ordin part popul princip quant quaest ration regn rect
    sapient silv stell studi tempor terr tant verb virtut vit
""".split()  # noqa: SIM905
_ENDINGS = ("a", "ae", "am", "arum", "as", "e", "em", "es", "i", "ibus", "is", "o", "orum", "um", "us", "ũ")
_PARTICLES = ("&", "&", "ad", "atque", "cum", "de", "enim", "est", "ex", "in", "non", "quod", "sed", "ut")
_NUMERALS = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"),
    (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IIII"), (1, "I"),
)  # fmt: skip


def noun(rng: Generator, first: str = "") -> str:
    """Return a long word, which begins with the letter `first` if one is given."""
    stems = [stem for stem in _STEMS if stem.startswith(first.lower())]
    return pick(rng, stems or [first.lower() + "an"]) + pick(rng, _ENDINGS[:-1])


def prose(rng: Generator, count: int) -> list[str]:
    """Return so many words, with stops, capitals and the long s."""
    words: list[str] = []
    for _ in range(count):
        word = pick(rng, _PARTICLES) if rng.random() < 0.35 else pick(rng, _STEMS) + pick(rng, _ENDINGS)
        if words and words[-1] in _PARTICLES and word == words[-1]:
            word = noun(rng)
        if words and words[-1].endswith("."):
            word = word.capitalize()
        stop = pick(rng, ",,,:..") if len(word) > 5 and rng.random() < 0.25 else ""
        words.append(word[:-1].replace("s", "\N{LATIN SMALL LETTER LONG S}") + word[-1] + stop)
    return words


def capitals(text: str) -> str:
    return text.upper().replace("U", "V")


def roman_numeral(number: int) -> str:
    numeral = ""
    for value, letters in _NUMERALS:
        times, number = divmod(number, value)
        numeral += letters * times
    return numeral
