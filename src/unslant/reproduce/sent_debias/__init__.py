"""The experiments of Liang et al. (2020), "Towards Debiasing Sentence Representations"."""
