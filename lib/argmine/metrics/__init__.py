"""F1 scores. Everything is counted for each document first, so that documents can be resampled afterwards."""
