"""Raw text to an argument graph: a pretrained encoder, a segmenter, and the paper's joint pointer over what it finds.

`argmine.load` and `argmine.train` are the ways in. Nothing is imported here, so that `settings` needs no torch.
"""
