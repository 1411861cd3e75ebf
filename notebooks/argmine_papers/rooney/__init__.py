"""Rooney, Wang and Browne 2012: sentences of AraucariaDB, classified with a factored sequence kernel."""
