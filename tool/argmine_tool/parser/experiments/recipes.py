"""How each shipped parser is made. `recipe_training.trained` carries a recipe out."""

from argmine_tool.parser.experiments.recipe_training import XLM_ROBERTA, Recipe

ESSAYS = Recipe({"essays": 1})

# A mixture has one epoch, because its passes already repeat the texts, each time in another layout.
_ONE_EPOCH = {"epochs": 1, "excerpts": 0.15}
# Stages 2 to 8 of `general`. Stage 1 is `essays`.
WITHOUT_CDCP = Recipe({"essays": 1.2, "abstrct": 0.8, "microtexts-2": 4, "araucaria": 2}, _ONE_EPOCH, ESSAYS)
WITH_CDCP = Recipe(
    {"essays": 3.5, "abstrct": 1.5, "cdcp": 4, "microtexts-2": 5, "araucaria": 1.5},
    _ONE_EPOCH | {"adapter_rate": 4e-4},
    WITHOUT_CDCP,
)
FIVE_CORPORA = Recipe(
    {"essays": 3.5, "abstrct": 1.2, "cdcp": 1.5, "microtexts-2": 2, "araucaria": 0.7},
    _ONE_EPOCH | {"adapter_rate": 3e-4, "head_rate": 7e-4},
    WITH_CDCP,
)
_GATED = _ONE_EPOCH | {"excerpts": 0.1, "gate": 0.8}
WITH_EVERYDAY = Recipe(
    {"everyday": 1.7, "untidy": 2, "web": 2, "essays": 1, "abstrct": 0.4, "cdcp": 0.7, "microtexts-2": 1.5},
    _GATED,
    FIVE_CORPORA,
)
REHEARSED = Recipe(  # mostly the research corpora again
    {"everyday": 0.7, "untidy": 1.5, "web": 2.3, "essays": 3.3, "abstrct": 1.1, "cdcp": 1.2, "microtexts-2": 2.5},
    _GATED | {"adapter_rate": 3e-4, "head_rate": 7e-4, "averaging": 0.2, "rounding": 0.15},
    WITH_EVERYDAY,
)
_DECOYS = _GATED | {"decoys": 0.05, "masking": 0.15, "averaging": 0.25, "rounding": 0.15}
_GENTLE = _DECOYS | {"masking": 0.2, "averaging": 0.4, "head_rate": 5e-4}
WITH_DECOYS = Recipe(
    {"web": 3, "products-2004": 2.5, "products-2008": 2.5, "masc": 2, "everyday": 0.3, "untidy": 1, "untidy-2": 2.2}
    | {"essays": 2.8, "abstrct": 1.1, "cdcp": 1.2, "microtexts-2": 5},
    _DECOYS | {"adapter_rate": 4e-4, "head_rate": 8e-4},
    REHEARSED,
)
MOSTLY_REAL = Recipe(
    {"web": 2.5, "products-2004": 1.7, "products-2008": 1.7, "masc": 1, "untidy-2": 0.5}
    | {"essays": 2.2, "abstrct": 0.6, "cdcp": 0.8, "microtexts-2": 4},
    _GENTLE | {"adapter_rate": 2.5e-4},
    WITH_DECOYS,
)
GENERAL = Recipe(MOSTLY_REAL.passes, start=MOSTLY_REAL, mean_of=2)

_MULTILINGUAL_START = Recipe(
    {"essays": 2, "abstrct": 0.8, "cdcp": 2.5, "microtexts-2": 8, "araucaria": 2},
    _ONE_EPOCH | {"encoder": XLM_ROBERTA},
)
MULTILINGUAL = Recipe(
    {"essays": 1.8, "abstrct": 0.7, "cdcp": 1.5, "microtexts-2": 5, "araucaria": 0.7},
    _ONE_EPOCH | {"encoder": XLM_ROBERTA, "adapter_rate": 4e-4, "head_rate": 7e-4},
    _MULTILINGUAL_START,
)

# The stages of `open`, from no other parser. Of its corpora, only the sample shows major claims and stances.
OPEN_START = Recipe({"everyday": 1.5, "web": 1, "cdcp": 0.7}, {"epochs": 1, "excerpts": 0})
OPEN_WITH_UNTIDY = Recipe(
    {"everyday": 2.3, "untidy": 4, "web": 4, "cdcp": 0.4, "sample": 5},
    _GATED | {"masking": 0.15, "averaging": 0.25, "rounding": 0.15},
    OPEN_START,
)
OPEN_WITH_DECOYS = Recipe(
    {"web": 3, "products-2004": 3, "products-2008": 3, "masc": 2.5, "everyday": 0.7, "untidy": 1, "untidy-2": 3}
    | {"cdcp": 0.5, "sample": 5},
    _DECOYS,
    OPEN_WITH_UNTIDY,
)
OPEN = Recipe(
    {"web": 2, "products-2004": 1, "products-2008": 1, "masc": 1, "cdcp": 0.3, "sample": 3},
    _GENTLE | {"adapter_rate": 2e-4},
    OPEN_WITH_DECOYS,
)

CDCP = Recipe({"cdcp": 1}, {"epochs": 6})  # from no other parser, whose terms would carry over
