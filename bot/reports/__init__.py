"""Files made from the incident log: exports and the statistics chart."""
