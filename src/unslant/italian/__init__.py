"""The Italian language, with no idea of crime or bias. `analysis.Analysis` is the way in."""
