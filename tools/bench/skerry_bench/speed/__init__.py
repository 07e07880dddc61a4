"""The modules of skerry-bench."""
