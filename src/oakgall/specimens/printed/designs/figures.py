"""People in gowns and doublets. Each stands on the origin, is 1 high, and faces right."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import Path, bow, oval, polygon, ribbon, smooth
from oakgall.specimens.printed.designs.marks import FINE, Cut, Mark, outlined, place, strokes

_HEAD = 0.012 - 0.885j
_HEAD_RADIUS = 0.072


def person(rng: Generator) -> list[Mark]:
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


def _cloak(rng: Generator) -> list[Mark]:
    tail = complex(rng.uniform(-0.3, -0.22), rng.uniform(-0.3, -0.12))
    cloak = smooth([-0.82j, -0.14 - 0.8j, -0.19 - 0.5j, tail, tail, tail + 0.1 + 0.06j, -0.25j], closed=True)
    return [outlined(cloak), Mark(Cut.HATCHED, cloak, FINE, angle=rng.uniform(1.7, 2.3))]


def _legs(gowned: bool, rng: Generator) -> list[Mark]:
    marks = []
    for hip, ankle in ((0.05, rng.uniform(0.06, 0.13)), (-0.04, rng.uniform(-0.11, -0.04))):
        if not gowned:
            spine = smooth([hip - 0.42j, (hip + ankle) / 2 + 0.03 - 0.23j, ankle - 0.14j, ankle - 0.03j])
            width = np.interp(-spine.imag, (0.03, 0.08, 0.17, 0.23, 0.42), (0.03, 0.03, 0.06, 0.05, 0.095))
            marks += [
                outlined(ribbon(spine, width)),
                Mark(Cut.HATCHED, ribbon(spine - width / 3, width / 3), FINE),
            ]
        shoe = smooth([-0.02 - 0.06j, 0.02 - 0.06j, 0.04 - 0.025j, 0.12, -0.035 + 0.005j], closed=True)
        marks.append(Mark(Cut.BLACK, ankle + shoe))
    return marks


def _garment(hem: float, sway: float, rng: Generator) -> list[Mark]:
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
        marks.append(Mark(Cut.HATCHED, np.concatenate([back, shade[::-1]]), FINE, angle=-0.45))
    pleats = [
        bow(waist + 0.07 * fold, 0.08 * fold - 1j * rng.uniform(0.65, 0.74), -0.06 * fold) for fold in folds
    ]
    collar = smooth(
        [-0.82j, -0.14 - 0.8j, -0.1 - 0.73j, 0.03 - 0.7j, 0.13 - 0.76j, 0.08 - 0.82j], closed=True
    )
    belt = ribbon(bow(waist - 0.085, waist + 0.09, 0.08), 0.022)
    return [*marks, outlined(bodice), *strokes(pleats), outlined(collar), Mark(Cut.BLACK, belt)]


def _arm(shoulder: complex, elbow: complex, hand: complex, rng: Generator) -> list[Mark]:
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


def _attribute(hand: complex, rng: Generator) -> list[Mark]:
    """Return what is held: a staff, a spear, a book, or nothing."""
    top = complex(hand.real + 0.03, -0.97)
    staff = outlined(ribbon(bow(complex(hand.real - 0.01, 0), top), 0.012))
    blade = Mark(Cut.BLACK, polygon(top - 0.1j, top + 0.028, top + 0.03j, top - 0.028))
    cover = hand + polygon(-0.03 - 0.14j, 0.08 - 0.12j, 0.06 + 0.01j, -0.05 - 0.01j)
    book = [outlined(cover + 0.016), Mark(Cut.HALOED, cover, FINE), outlined(oval(cover.mean(), 0.02))]
    return pick(rng, ([staff, outlined(oval(top, 0.02))], [staff, blade], book, []))


def _head(rng: Generator) -> list[Mark]:
    """Return a head of radius 1 about the origin, in three-quarter view."""
    fall = rng.uniform(0.8, 1.6)
    hair = smooth([0.8 - 0.9j, -0.2 - 1.3j, -1.2 - 0.6j, -1 + 0.3j, -1.4 + 1j * fall, -0.2 + 1j * fall], True)
    face = smooth([-0.5 - 0.8j, 0.85 - 0.9j, 0.85 - 0.1j, 0.85 + 0.6j, 0.4 + 1.2j, -0.55 + 0.6j], closed=True)
    marks = [outlined(hair), Mark(Cut.HATCHED, hair, FINE, angle=1.8), outlined(face)]
    if rng.random() < 0.5:
        point = complex(0.5, rng.uniform(1.7, 2.4))
        beard = smooth([-0.5 + 0.3j, 0.3 + 0.85j, 0.85 + 0.55j, 0.9 + 1.2j, point, -0.4 + 1.1j], closed=True)
        marks += [outlined(beard), Mark(Cut.HATCHED, beard, FINE, angle=1.4)]
    nose = smooth([-0.2 - 0.38j, 0.35 - 0.5j, 0.45 - 0.1j, 0.7 + 0.3j, 0.3 + 0.32j])
    marks += strokes([nose, bow(0.15 + 0.58j, 0.62 + 0.56j, points=5)])
    marks += [Mark(Cut.BLACK, oval(eye, 0.12, 0.08)) for eye in (0.08 - 0.16j, 0.68 - 0.18j)]
    return marks + _hat(rng)


def _hat(rng: Generator) -> list[Mark]:
    cap: Path = smooth([-1.1 - 0.5j, -1.5 - 1.2j, -1.7j, 1.5 - 1.2j, 0.9 - 0.7j], closed=True)
    points = [complex(x, -1.75 if i % 2 == 0 else -1.2) for i, x in enumerate(np.linspace(-1.1, 1.1, 7))]
    crown = polygon(*points, 0.85 - 0.75j, -0.9 - 0.7j)
    dome, brim = oval(-0.05 - 1.15j, 0.8, 0.65), oval(-0.8j, 1.55, 0.22)
    hat = [outlined(dome), Mark(Cut.HATCHED, oval(-0.45 - 1.2j, 0.35, 0.5), FINE), outlined(brim)]
    return pick(rng, ([Mark(Cut.BLACK, cap)], [outlined(crown)], hat, []))
