"""The numbers that Rooney et al. print. They are only ever shown as the paper's, beside ours."""

ACCURACY = 0.65  # its one score; the values in its plots are not available
TABLE_1 = {"None": 1686, "Conclusion": 304, "Premise": 1299, "PremiseConclusion": 161}
