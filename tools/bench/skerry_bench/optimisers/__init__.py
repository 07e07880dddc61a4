"""The optimiser beside its peers: the program skerry-optimisers."""
