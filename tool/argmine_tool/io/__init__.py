"""Between the disk and the formats.

`reading` is the one way in and `writing` the one way out. Both look formats up in `registry`. `sources` has
`argmine.read`, and `resuming` and `progress` let `argmine parse` go on where it stopped.
"""
