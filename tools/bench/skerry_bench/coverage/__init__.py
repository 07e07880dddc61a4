"""skerry-coverage: how often intervals hold the truth, on generated data."""
