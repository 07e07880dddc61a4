"""skerry-bench: how fast Skerry is."""
