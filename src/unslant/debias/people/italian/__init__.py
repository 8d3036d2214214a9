"""Italian swaps: what changes gender together with a person, read off the analysis of `unslant.italian`."""
