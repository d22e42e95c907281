"""Explain many contacts at once, by balls in space that the arm's fitted outline keeps meeting.

Contacts alone mark points of joint space, and a wall of them has more holes than can be tried.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hrl_abstraction.abstraction.learned.tip_model import TipModel
from hrl_abstraction.arrays import Floats, Ints

# Lengths are shares of the arm's reach.
_RADII = (0.06, 0.16)  # a ball includes the thickness of the link that meets it
_TOUCH = 0.012  # from a ball's surface, within which a contact is taken to be with it
_SPACING = 0.02  # of the points that trace the outlines of free poses
_MOST_CONTACTS, _MOST_FREE, _BYSTANDERS, _MOST_BALLS = 250, 2500, 50, 24
_LEAST_CONTACTS = 4  # that a ball must explain


@dataclass(frozen=True, eq=False)
class Culprits:
    """Balls that no free pose has entered.

    Attributes:
        centres: (balls, axes) in metres, and `radii` (balls,).
        repeats: (balls,) how often each has been run into.
    """

    model: TipModel
    centres: Floats
    radii: Floats
    repeats: Floats

    def clearances(self, poses: Floats) -> Floats:
        """(n, balls) from the arm's outline to each, as a share of its reach; negative inside."""
        return (
            _distances(self.model.outlines(poses), self.centres) - self.radii
        ) / self.model.reach


def find_culprits(model: TipModel, free: Floats, touching: Floats, repeats: Ints) -> Culprits:
    """Take, again and again, the small ball that most of the unexplained contacts lie on."""
    rng, reach, axes = np.random.default_rng(0), model.reach, model.weights.shape[1]
    found: list[tuple[Floats, float, float]] = []
    if len(touching) >= _LEAST_CONTACTS and len(free) and reach > 0:
        swept = KDTree(_traced(model.outlines(_thinned(free, _MOST_FREE)), _SPACING * reach))
        bystanders = model.outlines(_thinned(free, _BYSTANDERS))
        outlines = model.outlines(_thinned(touching, _MOST_CONTACTS))
        counts = _thinned(repeats, _MOST_CONTACTS) * len(touching) / len(outlines)

        def judge(centres: Floats, outlines: Floats) -> tuple[Floats, Floats, Floats]:
            """The largest free ball at each centre, each contact's fit to it, and its merit."""
            radii = swept.query(centres, distance_upper_bound=_RADII[1] * reach)[0]
            radii = np.minimum(radii, _RADII[1] * reach)
            misses = (_distances(outlines, centres) - radii) / (_TOUCH * reach)
            # A ball beside the base lies on every outline, free ones too, and explains nothing.
            is_telling = (_distances(bystanders, centres) < radii + 2 * _TOUCH * reach).mean(
                axis=0
            ) < 0.3
            fits = np.exp(-np.square(misses)) * (is_telling & (radii > _RADII[0] * reach))
            return radii, fits, fits.sum(axis=0) * (1 - 2 * radii / reach)

        points = _traced(outlines, _SPACING * reach)
        guesses = rng.choice(points, 1500) + rng.normal(0, _RADII[0] * reach, (1500, axes))
        guesses = guesses[
            swept.query(guesses, distance_upper_bound=_RADII[0] * reach)[1] == swept.n
        ]
        guess_fits, left = judge(guesses, outlines)[1], np.ones(len(outlines), dtype=bool)
        while len(guesses) and len(found) < _MOST_BALLS and left.sum() >= _LEAST_CONTACTS:
            best = guesses[np.argsort(-guess_fits[left].sum(axis=0), kind="stable")[:8]]
            for spread in (0.03, 0.015, 0.007):
                moved = best.repeat(6, axis=0) + rng.normal(
                    0, spread * reach, (6 * len(best), axes)
                )
                tried = np.vstack([best, moved])
                radii, fits, merits = judge(tried, outlines[left])
                order = np.argsort(-merits, kind="stable")[:8]
                best, radius, fit = tried[order], radii[order[0]], fits[:, order[0]]
            if fit.sum() < _LEAST_CONTACTS:
                break
            explained = _distances(outlines, best[:1])[:, 0] < radius + 2 * _TOUCH * reach
            found.append((best[0], radius, counts[explained & left].sum()))
            left &= ~explained
    centres, radii, hits = (np.array([ball[part] for ball in found]) for part in range(3))
    return Culprits(model, centres.reshape(-1, axes), radii, hits)


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """Evenly chosen rows, with the newest among them."""
    return rows[:: -(1 + len(rows) // most)]


def _traced(outlines: Floats, spacing: float) -> Floats:
    """Points all along (n, links, 2, axes) outlines, one in each cube of half that spacing."""
    starts, spans = outlines[:, :, 0], outlines[:, :, 1] - outlines[:, :, 0]
    counts = 2 + (np.linalg.norm(spans, axis=2).max(axis=0) / spacing).clip(max=100).astype(int)
    points = np.vstack(
        [
            (starts[:, link] + np.linspace(0, 1, count)[:, None, None] * spans[:, link]).reshape(
                -1, spans.shape[2]
            )
            for link, count in enumerate(counts)
        ]
    )
    cubes = (points // (spacing / 2)).astype(np.int64) @ 1024 ** np.arange(points.shape[1])
    return points[np.unique(cubes, return_index=True)[1]]


def _distances(outlines: Floats, points: Floats) -> Floats:
    """(n, points) from each of the (n, links, 2, axes) outlines to each point."""
    starts, spans = outlines[:, :, 0], outlines[:, :, 1] - outlines[:, :, 0]
    lengths = np.square(spans).sum(axis=2, keepdims=True) + 1e-18
    along = spans @ points.T - (spans * starts).sum(axis=2, keepdims=True)
    shares = np.clip(along / lengths, 0, 1)
    squares = np.square(starts).sum(axis=2, keepdims=True) - 2 * starts @ points.T
    squares += np.square(points).sum(axis=1) + shares * (shares * lengths - 2 * along)
    return np.sqrt(np.maximum(squares.min(axis=1), 0))
