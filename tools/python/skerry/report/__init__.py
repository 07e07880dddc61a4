"""The code of tools/skerry-report."""
