"""Measuring a model's bias: `auditing` runs the tests, a file each, for the `verdict` and the `report`."""
