"""The modules of skerry-study."""
