"""From raw text to an argument graph: a pretrained encoder, a span CRF, and the joint pointer over the spans found.

A text goes through `tokens`, `data` (tensors), `model` with `crf` (scores) and `decode` (a graph). `api` joins these
steps, and `fitting` trains them on a corpus's `labels`. Nothing is imported here, so that `settings` needs no torch.
"""
