"""Beyond the papers: our parser, beside the pointer model and the best published scores."""
