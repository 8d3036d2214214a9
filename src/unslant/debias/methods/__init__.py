"""One file a method: statistics of sentence tuples -> a projection."""

from unslant.debias.methods import leace, mean, sent_debias
from unslant.debias.methods.projection import Method

METHODS = {
    "sent-debias": Method(sent_debias.estimate, "Sent-Debias (Liang et al. 2020)", from_means=False),
    "mean": Method(mean.estimate, "mean projection (Haghighatkhah et al. 2022)", from_means=True),
    "leace": Method(
        leace.estimate,
        "LEACE (Belrose et al. 2023)",
        from_means=True,
        tuples_per_dimension=2,
        readers=leace.readers,
    ),
}

# Its direction varies with the sample, so it runs only by name and in the paper's reproduction.
AS_PUBLISHED = "sent-debias-paper"
PROJECTIONS = METHODS | {
    AS_PUBLISHED: Method(
        sent_debias.estimate_as_published, "Sent-Debias as published (Liang et al. 2020)", from_means=False
    )
}
