"""The report: a space as one offline HTML page."""
