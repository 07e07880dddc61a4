"""The one reader of results. `file.open_result` gives a result's parts, checked."""
