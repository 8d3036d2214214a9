"""How often the 95% intervals hold the truth. As a program, it prints the figures in docs/evaluation.md."""

import numpy as np

from unslant.news.study.analysis.estimates import harmonic, jackknife

# Two systems, each on both questions.
CENTRES = np.array([2.5, 7.5, 4.0, 6.5])
FIGURES = {
    "mean": lambda means: means[..., 0],
    "harmonic mean": lambda means: harmonic(means[..., :2]),
    "lead": lambda means: harmonic(means[..., :2]) - harmonic(means[..., 2:]),
}
# Blocks, raters, the deviation between raters, and whether some stop early.
DESIGNS = {
    "50 blocks, 4 raters": (50, 4, 1.5, False),
    "50 blocks, 4 raters who do not differ": (50, 4, 0.0, False),
    "50 blocks, 2 raters": (50, 2, 1.5, False),
    "10 blocks, 3 raters": (10, 3, 1.5, False),
    "30 blocks, 12 raters who stop at random": (30, 12, 1.5, True),
}


def scores(random, blocks, raters, between_raters):
    """Whole scores that pile up at 0 and 10, as real ones do. Half of an effect is common to the systems."""

    def effect(*shape):
        return (np.tile(random.normal(size=(*shape, 2)), 2) + random.normal(size=(*shape, 4))) / 2**0.5

    latent = CENTRES + 3 * effect(blocks, 1) + between_raters * effect(1, raters) + 3 * effect(blocks, raters)
    return latent.round().clip(0, 10)


def coverage(design, studies):
    """For each figure; and for the mean if every score were taken as independent."""
    blocks, raters, between_raters, stop_early = DESIGNS[design]
    random = np.random.default_rng(0)
    latent = CENTRES + random.normal(size=(200_000, 1)) * (18 + between_raters**2) ** 0.5
    truth = latent.round().clip(0, 10).mean(axis=0)
    held = dict.fromkeys([*FIGURES, "naive"], 0)
    for _ in range(studies):
        given = scores(random, blocks, raters, between_raters)
        reached = random.integers(1, blocks + 1, raters) if stop_early else np.full(raters, blocks)
        counts = np.ones_like(given) * (np.arange(blocks)[:, None] < reached)[..., None]
        for name, figure in FIGURES.items():
            low, high = jackknife(given * counts, counts, figure, (-10, 10))
            held[name] += low <= figure(truth) <= high
        first = given[..., 0][counts[..., 0] > 0]
        held["naive"] += abs(first.mean() - truth[0]) <= 1.96 * first.std(ddof=1) / len(first) ** 0.5
    return {name: times / studies for name, times in held.items()}


if __name__ == "__main__":
    for design in DESIGNS:
        shares = " | ".join(f"{share:.1%}" for share in coverage(design, 4000).values())
        print(f"| {design} | {shares} |")  # noqa: T201
