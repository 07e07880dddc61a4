"""skerry-accuracy: how good the formulas of `skerry fit` are."""
