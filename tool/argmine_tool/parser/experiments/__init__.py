"""Beyond the papers: the scores of the shipped parsers, for notebook 09."""
