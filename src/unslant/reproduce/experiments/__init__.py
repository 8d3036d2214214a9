"""The experiments of Liang et al. (2020), for any model and corpus."""
