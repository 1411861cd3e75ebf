"""Between the disk and the formats.

`reading` is the one way in and `writing` the one way out. Both look formats up in `registry`. `sources` lets the name
of a corpus stand in place of a path.
"""
