"""Beyond the papers: the shipped parsers' recipes, and their scores."""
