"""skerry-report: a page of figures from results."""
