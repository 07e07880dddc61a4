"""The code of skerry-accuracy."""
