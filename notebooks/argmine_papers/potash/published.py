"""The numbers that Potash et al. print. They are only ever shown as the paper's, beside ours."""

METRICS = ("type_macro", "type_major_claim", "type_claim", "type_premise", "link_macro", "link", "no_link")


def _row(*values: float | None) -> dict[str, float]:
    return {metric: value for metric, value in zip(METRICS, values, strict=True) if value is not None}


TABLE_1 = {
    "Base Classifier": _row(0.794, 0.891, 0.611, 0.879, 0.717, 0.508, 0.917),
    "ILP Joint Model": _row(0.826, 0.891, 0.682, 0.903, 0.751, 0.585, 0.918),
    "Single-Task Model": _row(None, None, None, None, 0.709, 0.511, 0.906),
    "Joint Model No Seq2Seq": _row(0.810, 0.830, 0.688, 0.912, 0.754, 0.589, 0.919),
    "Joint Model No FC Input": _row(0.791, 0.826, 0.642, 0.906, 0.708, 0.514, 0.901),
    "Joint Model": _row(0.849, 0.894, 0.732, 0.921, 0.767, 0.608, 0.925),
}
TABLE_2 = {
    "Simple": _row(0.817, None, None, None, 0.663, 0.478, 0.848),
    "Best EG": _row(0.869, None, None, None, 0.693, 0.502, 0.884),
    "MP+p": _row(0.831, None, None, None, 0.720, 0.546, 0.894),
    "Base Classifier": _row(0.830, None, 0.712, 0.937, 0.650, 0.446, 0.841),
    "ILP Joint Model": _row(0.857, None, 0.770, 0.943, 0.683, 0.486, 0.881),
    "Joint Model": _row(0.813, None, 0.692, 0.934, 0.740, 0.577, 0.903),
}
TABLE_3 = {
    "No structural": _row(0.808, 0.824, 0.694, 0.907, 0.760, 0.598, 0.922),
    "No BOW": _row(0.796, 0.833, 0.652, 0.902, 0.728, 0.543, 0.912),
    "No Embeddings": _row(0.827, 0.874, 0.695, 0.911, 0.750, 0.581, 0.918),
    "Only Avg Emb": _row(0.832, 0.873, 0.717, 0.917, 0.751, 0.583, 0.918),
    "Only Max Emb": _row(0.843, 0.874, 0.732, 0.923, 0.766, 0.608, 0.924),
    "Only Min Emb": _row(0.838, 0.878, 0.719, 0.918, 0.763, 0.602, 0.924),
    "All features": TABLE_1["Joint Model"],
}
TABLE_4 = {
    "1-3": _row(0.863, 0.902, 0.798, 0.889, 0.918, 0.866, 0.969),
    "4-7": _row(0.680, 0.444, 0.675, 0.920, 0.749, 0.586, 0.912),
    "8-11": _row(0.862, 0.000, 0.762, 0.961, 0.742, 0.542, 0.941),  # this bin has no major claim
}
