"""`argmine.benchmark`: estimators of your own as rows of the papers' tables."""
