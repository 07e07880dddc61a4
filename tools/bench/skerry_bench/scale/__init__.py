"""skerry-scale: how much sooner more demes reach a target."""
