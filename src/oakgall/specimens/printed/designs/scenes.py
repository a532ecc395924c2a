"""The designs with people and scenery in them: illustrations and devices."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import Path, bow, oval, polygon, rectangle, ribbon, scalloped, smooth
from oakgall.specimens.latin import INITIALS, capitals, noun
from oakgall.specimens.printed.designs.decoration import capital, frame
from oakgall.specimens.printed.designs.drawing import (
    FINE,
    Cut,
    Drawing,
    Element,
    outlined,
    place,
    strokes,
    with_reflection,
)
from oakgall.specimens.printed.designs.foliage import Plant, grow_foliage
from oakgall.specimens.printed.typesetting import Face

# -- People in gowns and doublets. Each stands on the origin, is 1 high, and faces right.

_HEAD = 0.012 - 0.885j
_HEAD_RADIUS = 0.072


def person(rng: Generator) -> list[Element]:
    sway, gowned = rng.uniform(-0.035, 0.035), rng.random() < 0.65
    far_hand = complex(rng.uniform(0.2, 0.27), rng.uniform(-0.74, -0.56))
    near_hand = complex(rng.uniform(0.02, 0.1), rng.uniform(-0.64, -0.5))
    return [
        *(_cloak(rng) if rng.random() < 0.6 else []),
        *_legs(gowned, rng),
        *_attribute(far_hand, rng),
        *_arm(0.06 - 0.75j, complex(0.14, rng.uniform(-0.62, -0.56)), far_hand, rng),
        *_garment(-0.045 if gowned else rng.uniform(-0.36, -0.27), sway, rng),
        *_arm(-0.07 - 0.76j, complex(rng.uniform(-0.16, -0.1), -0.55), near_hand, rng),
        *place(_head(rng), _HEAD, _HEAD_RADIUS * np.exp(1j * rng.uniform(-0.12, 0.2))),
    ]


def _cloak(rng: Generator) -> list[Element]:
    tail = complex(rng.uniform(-0.3, -0.22), rng.uniform(-0.3, -0.12))
    cloak = smooth([-0.82j, -0.14 - 0.8j, -0.19 - 0.5j, tail, tail, tail + 0.1 + 0.06j, -0.25j], closed=True)
    return [outlined(cloak), Element(Cut.HATCHED, cloak, FINE, angle=rng.uniform(1.7, 2.3))]


def _legs(gowned: bool, rng: Generator) -> list[Element]:
    marks = []
    for hip, ankle in ((0.05, rng.uniform(0.06, 0.13)), (-0.04, rng.uniform(-0.11, -0.04))):
        if not gowned:
            spine = smooth([hip - 0.42j, (hip + ankle) / 2 + 0.03 - 0.23j, ankle - 0.14j, ankle - 0.03j])
            width = np.interp(-spine.imag, (0.03, 0.08, 0.17, 0.23, 0.42), (0.03, 0.03, 0.06, 0.05, 0.095))
            marks += [
                outlined(ribbon(spine, width)),
                Element(Cut.HATCHED, ribbon(spine - width / 3, width / 3), FINE),
            ]
        shoe = smooth([-0.02 - 0.06j, 0.02 - 0.06j, 0.04 - 0.025j, 0.12, -0.035 + 0.005j], closed=True)
        marks.append(Element(Cut.BLACK, ankle + shoe))
    return marks


def _garment(hem: float, sway: float, rng: Generator) -> list[Element]:
    """Return a belted gown, whose folds fan out from the waist to the hem."""
    waist, flare = sway - 0.56j, rng.uniform(0.15, 0.2)
    chest = np.array([-0.03 - 0.83j, -0.13 - 0.79j, -0.09 - 0.62j, waist - 0.08, waist - 0.08])
    bodice = smooth([*chest, waist + 0.085, waist + 0.085, 0.12 - 0.68j, 0.11 - 0.79j, 0.04 - 0.83j], True)
    marks = []
    folds = np.cumsum(rng.uniform(0.6, 1.4, int(rng.integers(5, 8))))
    folds = np.interp(folds, folds[[0, -1]], (-1, 1))
    seams = [
        bow(waist + 0.08 * fold, complex(flare * fold, hem + rng.uniform(-0.02, 0.02)), -0.05 * fold + sway)
        for fold in folds
    ]
    for back, front in pairwise(seams):
        edge = bow(back[-1], front[-1], 0.25, 6)
        shade = back + (front - back) * np.linspace(0.1, rng.uniform(0.35, 0.7), len(back))
        marks.append(outlined(np.concatenate([back, edge, front[::-1]])))
        marks.append(Element(Cut.HATCHED, np.concatenate([back, shade[::-1]]), FINE, angle=-0.45))
    pleats = [
        bow(waist + 0.07 * fold, 0.08 * fold - 1j * rng.uniform(0.65, 0.74), -0.06 * fold) for fold in folds
    ]
    collar = smooth(
        [-0.82j, -0.14 - 0.8j, -0.1 - 0.73j, 0.03 - 0.7j, 0.13 - 0.76j, 0.08 - 0.82j], closed=True
    )
    belt = ribbon(bow(waist - 0.085, waist + 0.09, 0.08), 0.022)
    return [*marks, outlined(bodice), *strokes(pleats), outlined(collar), Element(Cut.BLACK, belt)]


def _arm(shoulder: complex, elbow: complex, hand: complex, rng: Generator) -> list[Element]:
    heading = (hand - elbow) / abs(hand - elbow)
    spine = smooth([shoulder, (shoulder + elbow) / 2, elbow, hand - 0.03 * heading])
    width = np.interp(
        np.linspace(0, 1, len(spine)), (0, 0.2, 0.6, 1), (0.06, 0.085, 0.07, rng.uniform(0.04, 0.08))
    )
    palm = smooth(
        [-0.04 - 0.012j, -0.02j, 0.015 - 0.04j, 0.012 - 0.012j, 0.06 - 0.01j, 0.04 + 0.02j, -0.04 + 0.016j]
    )
    sleeve = ribbon(spine, width)
    creases = [bow(sleeve[i], spine[i], 0.15, 5) for i in range(10, len(spine) - 4, 2)]
    return [outlined(hand + heading * palm), outlined(sleeve), *strokes(creases)]


def _attribute(hand: complex, rng: Generator) -> list[Element]:
    """Return what is held: a staff, a spear, a book, or nothing."""
    top = complex(hand.real + 0.03, -0.97)
    staff = outlined(ribbon(bow(complex(hand.real - 0.01, 0), top), 0.012))
    blade = Element(Cut.BLACK, polygon(top - 0.1j, top + 0.028, top + 0.03j, top - 0.028))
    cover = hand + polygon(-0.03 - 0.14j, 0.08 - 0.12j, 0.06 + 0.01j, -0.05 - 0.01j)
    book = [outlined(cover + 0.016), Element(Cut.HALOED, cover, FINE), outlined(oval(cover.mean(), 0.02))]
    return pick(rng, ([staff, outlined(oval(top, 0.02))], [staff, blade], book, []))


def _head(rng: Generator) -> list[Element]:
    """Return a head of radius 1 about the origin, in three-quarter view."""
    fall = rng.uniform(0.8, 1.6)
    hair = smooth([0.8 - 0.9j, -0.2 - 1.3j, -1.2 - 0.6j, -1 + 0.3j, -1.4 + 1j * fall, -0.2 + 1j * fall], True)
    face = smooth([-0.5 - 0.8j, 0.85 - 0.9j, 0.85 - 0.1j, 0.85 + 0.6j, 0.4 + 1.2j, -0.55 + 0.6j], closed=True)
    marks = [outlined(hair), Element(Cut.HATCHED, hair, FINE, angle=1.8), outlined(face)]
    if rng.random() < 0.5:
        point = complex(0.5, rng.uniform(1.7, 2.4))
        beard = smooth([-0.5 + 0.3j, 0.3 + 0.85j, 0.85 + 0.55j, 0.9 + 1.2j, point, -0.4 + 1.1j], closed=True)
        marks += [outlined(beard), Element(Cut.HATCHED, beard, FINE, angle=1.4)]
    nose = smooth([-0.2 - 0.38j, 0.35 - 0.5j, 0.45 - 0.1j, 0.7 + 0.3j, 0.3 + 0.32j])
    marks += strokes([nose, bow(0.15 + 0.58j, 0.62 + 0.56j, points=5)])
    marks += [Element(Cut.BLACK, oval(eye, 0.12, 0.08)) for eye in (0.08 - 0.16j, 0.68 - 0.18j)]
    return marks + _hat(rng)


def _hat(rng: Generator) -> list[Element]:
    cap: Path = smooth([-1.1 - 0.5j, -1.5 - 1.2j, -1.7j, 1.5 - 1.2j, 0.9 - 0.7j], closed=True)
    points = [complex(x, -1.75 if i % 2 == 0 else -1.2) for i, x in enumerate(np.linspace(-1.1, 1.1, 7))]
    crown = polygon(*points, 0.85 - 0.75j, -0.9 - 0.7j)
    dome, brim = oval(-0.05 - 1.15j, 0.8, 0.65), oval(-0.8j, 1.55, 0.22)
    hat = [outlined(dome), Element(Cut.HATCHED, oval(-0.45 - 1.2j, 0.35, 0.5), FINE), outlined(brim)]
    return pick(rng, ([Element(Cut.BLACK, cap)], [outlined(crown)], hat, []))


# -- Trees, towers, hills and sky.


def tree(rng: Generator) -> list[Element]:
    """Return a tree of height 1 that stands on the origin."""
    lean = rng.uniform(-0.08, 0.08)
    spine = smooth([0, lean - 0.2j, -lean - 0.4j, lean / 2 - 0.7j])
    width = np.interp(-spine.imag, (0, 0.08, 0.7), (0.15, 0.075, 0.04))
    marks = [outlined(ribbon(bow(spine[18], side * 0.18 - 0.65j, side * 0.15), 0.025)) for side in (-1, 1)]
    marks += [
        outlined(ribbon(spine, width)),
        Element(Cut.HATCHED, ribbon(spine + width / 4, width / 2), FINE),
    ]
    spread = rng.uniform(0.2, 0.28)
    crown = oval(-0.76j, spread * 0.8, 0.17)
    seeds = np.arange(int(rng.integers(46, 60)))[::-1] + 0.5
    rays = np.sqrt(seeds / len(seeds)) * np.exp(1j * (2.4 * seeds + rng.uniform(0, 6)))
    blade = ribbon(bow(-0.5, 0.5, 0.08), 0.46 * np.sin(np.linspace(0, np.pi, 12)))
    marks.append(Element(Cut.BLACK, crown))
    for ray in rays:
        heading = 0.1 * np.exp(1j * (np.angle(ray + 0.3j) + rng.normal(0, 0.3)))
        centre = ray.real * spread + 1j * (ray.imag * 0.2 - 0.76)
        marks.append(outlined(centre + heading * blade))
    return marks


def tower(width: float, height: float, rng: Generator) -> list[Element]:
    """Return a building that stands on the origin, under a spire, a dome or battlements."""
    right, eaves = width / 2, -1j * height
    marks = [
        outlined(rectangle(-right, -height, right, 0)),
        Element(Cut.HATCHED, rectangle(right * 0.45, -height, right, 0), FINE),
    ]
    chance, overhang = rng.random(), right * 1.2
    if chance < 0.55:
        peak = eaves - 1j * min(width, height) * rng.uniform(0.7, 1.5)
        roof = polygon(eaves - overhang, peak, eaves + overhang)
        marks += [outlined(roof), Element(Cut.HATCHED, roof, FINE, angle=np.angle(peak - eaves + overhang))]
    elif chance < 0.7:
        dome = smooth(
            [eaves - right, eaves - overhang - 0.6j * width, eaves - 0.8j * width, eaves - 1.3j * width]
        )
        marks.append(outlined(np.concatenate([dome, -dome[::-1].conj()])))
    else:
        for left in np.linspace(-overhang, overhang * 0.6, 3):
            marks.append(outlined(rectangle(left, -height - width * 0.22, left + overhang * 0.4, -height)))
        marks.append(outlined(rectangle(-overhang, -height, overhang, -height + width * 0.15)))
    for level in np.arange(height - width * 0.42, width * 0.25, -width * 0.55):
        marks += [
            Element(Cut.BLACK, oval(x * width - 1j * level, width * 0.06, width * 0.14))
            for x in (-0.26, 0.02)
        ]
    return marks


def town(rng: Generator) -> list[Element]:
    """Return a huddle of buildings, about 0.4 wide, that stands on the origin."""
    marks = []
    for tallest, count in ((0.24, int(rng.integers(3, 6))), (0.12, 4)):
        for x in rng.permutation(np.linspace(-0.15, 0.15, count)):
            building = tower(rng.uniform(0.055, 0.085), tallest * rng.uniform(0.6, 1), rng)
            marks += place(building, x + rng.normal(0, 0.012))
    return marks


def hill(ridge: Path, bottom: float, rng: Generator) -> list[Element]:
    """Return the land under a ridge, with banks of hatching."""
    marks = [outlined(np.append(ridge, [complex(end.real, bottom) for end in ridge[[-1, 0]]]))]
    for start in rng.integers(0, len(ridge) - 14, 4):
        crest = ridge[start : start + 14] + 1j * rng.choice([0, 0.04, 0.08])
        foot = crest + (0.01 + 0.045j) * np.sin(np.linspace(0, np.pi, len(crest)))
        bank = np.concatenate([crest, foot[::-1]])
        marks += [Element(Cut.WHITE, bank), Element(Cut.HATCHED, bank, FINE, angle=rng.uniform(0.5, 1.1))]
        marks += strokes([crest])
    return marks


def tuft(root: complex, rng: Generator) -> list[Element]:
    """Return some blades of grass, or a stone."""
    if rng.random() < 0.3:
        return [outlined(oval(root, rng.uniform(0.012, 0.024), 0.009))]
    leans = np.linspace(-0.9, 0.9, int(rng.integers(3, 6)))
    tips = root - 1j * np.exp(1j * leans) * rng.uniform(0.03, 0.055, len(leans))
    return strokes(bow(root + 0.01 * lean, tip, -0.15 * lean) for lean, tip in zip(leans, tips, strict=True))


def sun(centre: complex, radius: float, rng: Generator) -> list[Element]:
    rays = np.exp(2j * np.pi * np.linspace(0, 1, 2 * int(rng.integers(9, 14)), endpoint=False))
    beams = [bow(centre, centre + ray * radius * (2.3 - i % 2 * 0.6)) for i, ray in enumerate(rays)]
    return [Element(Cut.WHITE, oval(centre, 2 * radius)), *strokes(beams), outlined(oval(centre, radius))]


def cloud(centre: complex, rng: Generator) -> list[Element]:
    length = rng.uniform(0.07, 0.13)
    marks = [Element(Cut.HATCHED, oval(centre + 0.025j, length * 1.9, 0.032), FINE)]
    for x in (-length, length, 0):
        puff = scalloped(0, rng.uniform(0.06, 0.085), 7, 0.25, rng.uniform(0, 1))
        marks.append(outlined(centre + x + puff.real + 0.45j * puff.imag))
    return marks


# -- Illustrations: framed scenes, and unframed figures such as chapbooks set side by side.


def draw_scene(rng: Generator) -> Drawing:
    """Return people in a landscape, painted from the sky forwards."""
    width = np.sqrt(rng.uniform(1.1, 1.7))
    right, bottom = width / 2, 0.5 / width
    marks = (
        sun(complex(rng.uniform(-right, right) * 0.8, 0.1 - bottom), 0.04, rng) if rng.random() < 0.6 else []
    )
    for x in np.linspace(-right, right, 3) * 0.7:
        marks = cloud(complex(x + rng.normal(0, 0.07), rng.uniform(0.07, 0.16) - bottom), rng) + marks
    far, middle, near = (_ridge(right, level * bottom, rng) for level in (-0.25, 0.15, 0.55))
    marks += hill(far, bottom, rng)
    # Each place across the picture goes to a person, a tree or a clear view of the town.
    places = rng.permutation(np.linspace(-right + 0.18, right - 0.18, 4) + rng.normal(0, 0.02, 4))
    people_at, trees_at, towns_at = np.split(
        places, pick(rng, ((2, 3), (2, 3), (1, 3), (3, 3), (3, 4), (1, 2)))
    )
    for x in towns_at:
        marks += place(town(rng), middle[np.argmin(np.abs(middle.real - x))] + 0.03j, rng.uniform(1, 1.25))
    marks += hill(middle, bottom, rng) + hill(near, bottom, rng)
    for _ in range(14):
        marks += tuft(complex(rng.uniform(-right, right), bottom * rng.uniform(0.55, 0.95)), rng)
    for x in trees_at:
        marks += place(tree(rng), complex(x, 0.7 * bottom), bottom * rng.uniform(1.1, 1.65))
    meeting = people_at.mean() if len(people_at) > 1 else 0
    for x in people_at:
        feet, height = complex(x, bottom * rng.uniform(0.8, 0.88)), bottom * rng.uniform(1.25, 1.45)
        marks += [_shadow(feet, height), *place(person(rng), feet, height, mirrored=x > meeting)]
    return Drawing(marks + frame(width, 2 * bottom, rng, 0.009), width, 2 * bottom, freedom=0.65)


def draw_figure(rng: Generator) -> Drawing:
    """Return one person on a patch of ground."""
    feet, height = 0.62j, 1.25
    marks = [_shadow(feet, height), *tuft(feet - 0.3, rng), *tuft(feet + 0.3, rng)]
    marks += place(person(rng), feet, height, mirrored=rng.random() < 0.5)
    return Drawing(marks, 0.95, 1.5, freedom=0.8)


def _ridge(right: float, level: float, rng: Generator) -> Path:
    return smooth(np.linspace(-right, right, 8) + 1j * (level + rng.normal(0, 0.045, 8)))


def _shadow(feet: complex, height: float) -> Element:
    return Element(Cut.HATCHED, oval(feet - 0.01j, 0.28 * height, 0.035 * height), FINE)


# -- Printers' devices: an emblem within a motto, in a wreath or a panel of foliage.

_BAND = 0.07  # the width of the ribbon that bears the motto


def draw_device(rng: Generator) -> Drawing:
    height = rng.uniform(1.08, 1.17)
    right, bottom = 0.5 / height, height / 2
    across, down = right * rng.uniform(0.74, 0.86), bottom * rng.uniform(0.72, 0.82)
    framed = rng.random() < 0.45
    marks = []
    if framed:
        marks.append(Element(pick(rng, (Cut.BLACK, Cut.HATCHED)), rectangle(-right, -bottom, right, bottom)))
    outer = rectangle(0, 0.02 - bottom, right - 0.02, bottom - 0.02)
    inner = oval(0, across - 0.05, down - 0.05, 40)
    # Half of the space round the oval: out along the top, and back up the oval's right side.
    surround = np.concatenate([outer[:31], np.roll(inner, 10)[20::-1]])
    marks += with_reflection(grow_foliage(surround, Plant.random(rng, solid=False), 0.11, rng))
    marks += [outlined(oval(0, across - inset, down - inset, 60), 0.007) for inset in (0, _BAND)]
    marks += _motto(across - _BAND / 2, down - _BAND / 2, rng)
    field = down - _BAND
    marks.append(Element(Cut.HATCHED, oval(0.76j * field, 0.5 * (across - _BAND), 0.12 * field), FINE))
    marks += place(pick(rng, _EMBLEMS)(rng), 0.78j * field, 1.62 * field)
    return Drawing(
        marks + (frame(2 * right, height, rng, 0.01) if framed else []), 2 * right, height, freedom=0.55
    )


def _motto(across: float, down: float, rng: Generator) -> list[Element]:
    """Return words that run clockwise round an oval, from its foot."""
    text = capitals(" ".join(noun(rng) for _ in range(4)))
    track = np.roll(oval(0, across, down, 360), -90)
    travelled = np.cumsum(np.abs(np.gradient(track)))
    stations = np.searchsorted(travelled, np.linspace(0.04, 0.96, len(text)) * travelled[-1])
    headings = np.exp(1j * np.angle(np.gradient(track)))
    return [
        Element(Cut.BLACK, oval(track[at], 0.007))
        if letter == " "
        else capital(letter, Face.BOLD, Cut.BLACK, FINE).placed(track[at], headings[at] * _BAND * 0.56)
        for letter, at in zip(text, stations, strict=True)
    ]


def _anchor(rng: Generator) -> list[Element]:
    """Return an anchor, with a serpent wound about its shank."""
    arm = smooth([-0.04j, 0.2 - 0.05j, 0.3 - 0.28j])
    fluke = polygon(0.33 - 0.38j, 0.33 - 0.19j, 0.2 - 0.26j)
    along = np.linspace(0, 1, 60)
    coils = 0.14 * np.sin(along * rng.uniform(11, 16)) * (0.5 + along / 2) - 1j * (0.14 + 0.55 * along)
    body = ribbon(coils, 0.015 + 0.05 * np.sin(along * 2.3))
    return [
        *with_reflection([outlined(ribbon(arm, 0.05)), Element(Cut.BLACK, fluke)]),
        Element(Cut.BLACK, oval(-0.93j, 0.065), holes=(oval(-0.93j, 0.035),)),
        Element(Cut.BLACK, ribbon(bow(0.02j, -0.88j), 0.05)),
        outlined(rectangle(-0.22, -0.82, 0.22, -0.77)),
        outlined(body),
        Element(Cut.HATCHED, body, FINE, angle=0.9),
        outlined(oval(coils[-1], 0.055, 0.035)),
        Element(Cut.BLACK, oval(coils[-1], 0.012)),
    ]


def _orb_and_cross(rng: Generator) -> list[Element]:
    """Return a merchant's mark, with two initials in the orb."""
    centre, radius = -0.29j, rng.uniform(0.26, 0.3)
    bars = [bow(-reach - 1j * level, reach - 1j * level) for level, reach in ((0.72, 0.2), (0.85, 0.12))]
    bars += [bow(centre + 0.08j - radius * 0.9, centre + 0.08j + radius * 0.9), bow(centre + 0.08j, -1j)]
    letters = [capital(pick(rng, INITIALS), Face.BOLD, Cut.WHITE, FINE, 0.9) for _ in range(2)]
    return [
        Element(Cut.BLACK, oval(centre, radius, points=48)),
        *(outlined(ribbon(bar, 0.04), 0.006) for bar in bars),
        *(letter.placed(centre + x - 0.05j, 0.16) for letter, x in zip(letters, (-0.12, 0.12), strict=True)),
    ]


def _castle(rng: Generator) -> list[Element]:
    wings = [mark for x in (-0.2, 0.2) for mark in place(tower(0.17, rng.uniform(0.3, 0.4), rng), x - 0.03j)]
    return [*sun(-0.8j, 0.085, rng), *wings, *tower(0.24, rng.uniform(0.45, 0.55), rng)]


_EMBLEMS = (_anchor, _orb_and_cross, _castle, tree, person)
