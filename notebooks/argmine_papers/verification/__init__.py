"""`argmine verify`: recorded runs are computed again, and compared with their records."""
