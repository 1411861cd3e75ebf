"""From raw text to an argument graph: a pretrained encoder, a span CRF, and the joint pointer over the spans found.

A text goes through `tokens`, `data` (tensors), `model` with `crf` (scores) and `decode` (a graph). `api` joins these
steps, and `train` fits them to the `labels` of a corpus. Nothing is imported here, so that `settings` needs no torch.
"""
