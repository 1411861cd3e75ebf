"""The corpora that only the parser trains on. `argmine.corpora` imports this package, which adds them to its own."""

from argmine.corpora import bundled
from argmine.corpora.catalogue import CORPORA, read_catalogue
from argmine.corpora.split_rules import RULES, Rule
from argmine_tool.corpora import labelled

WRITTEN_CORPORA = {
    "everyday": "Reviews, posts, emails, reports and other everyday texts",
    "untidy": "Everyday texts with the chatter, typos and loose structure of real ones",
    "untidy-2": "More untidy texts, most of them short reviews and threads of answers",
}

RULES["labels"] = Rule("train, dev, test", labelled.parts)
CORPORA.update(read_catalogue(labelled.DATA / "catalogue.toml", labelled.LabelledCorpus))
bundled.BUNDLED.update(WRITTEN_CORPORA)
bundled.FILES.update({name: sorted((labelled.DATA / name).glob("*.txt")) for name in WRITTEN_CORPORA})
