"""Training on documents that are already divided: the labels, the steps of each epoch, and what is stored."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from argmine._support import training as loop
from argmine._support.adam import Adam
from argmine._support.devices import choose_device
from argmine._support.training import Arrays, Scores
from argmine.document import Document
from argmine.errors import InputError
from argmine_tool.evaluation.scores import in_words
from argmine_tool.parser import compact, data, pretrained
from argmine_tool.parser.api import Parser
from argmine_tool.parser.assembly import assemble
from argmine_tool.parser.crf import SpanCRF
from argmine_tool.parser.decode import choose_spans
from argmine_tool.parser.encoder import Encoder
from argmine_tool.parser.labels import Example, Inexpressible, Scheme
from argmine_tool.parser.model import Network, graph_loss
from argmine_tool.parser.precision import choose_precision
from argmine_tool.parser.settings import Settings
from argmine_tool.parser.store import PARSERS, Description
from argmine_tool.parser.tokens import tokenize
from argmine_tool.parser.transfer import Start
from argmine_tool.parser.tuning import tune

CHECKPOINT = "checkpoint.safetensors"
_SWITCHES = ("gate", "decoys", "rounding")  # at 0 they are no part of an `identity`, which is stored with a parser
_WARM_UP = 0.05  # the share of the steps in which the learning rate rises
_ADAM = {"beta2": 0.98, "weight_decay": 0.01}
_SPAN_WEIGHT = 0.5  # of the CRF's loss, beside the graph's
_TOKENS_A_COMPONENT = 25  # roughly; keeps the loss of a step near that of one component

Say = Callable[[str], None]


def identity(
    training: Sequence[Document], development: Sequence[Document], settings: Settings, start: Start | None = None
) -> str:
    """Return a digest that is equal for two trainings only if their data, settings and starts are."""
    named = {key: value for key, value in asdict(settings).items() if value or key not in _SWITCHES}
    parts: list[Any] = [named, *([asdict(each) for each in part] for part in (training, development))]
    if start:
        parts.append(start.description.weights_sha256)
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def fit(
    training: Sequence[Document],
    development: Sequence[Document],
    settings: Settings,
    out: Path,
    *,
    start: Start | None = None,
    languages: Iterable[str] = (),
    revision: str | None = None,
    device: str = "auto",
    precision: str = "auto",
    say: Say = lambda line: None,
) -> Parser:
    """Train a parser into a folder, or finish a training that was interrupted there.

    `languages` are those that the parser will accept without a note, and `revision` is the encoder's commit. The rest
    is as for `argmine.train`.
    """
    checkpoint = loop.Checkpoint(out / CHECKPOINT, identity(training, development, settings, start))
    if _is_finished(out, checkpoint.identity):
        say("This training was finished before.")
        return assemble(*PARSERS.load(out), device=device, precision=precision)

    def report(epoch: int, scores: Scores) -> None:
        line = f"Epoch {epoch}: loss {scores['loss']:.3f}"
        say(f"{line}. {in_words(scores)}" if development else line)

    target = choose_device(device)
    with torch.random.fork_rng(devices=[target] if target.type == "cuda" else []):
        learner = prepare(training, development, settings, target, precision, start=start, revision=revision, say=say)
        if checkpoint.path.exists():
            say("Going on from the last checkpoint")
        result = loop.run_epochs(learner, learner.plan, checkpoint=checkpoint, after_epoch=report)

    description = learner.parser.description
    facts = {
        "identity": checkpoint.identity,
        **description.training,
        "seconds": round(result.seconds),
        "epoch": result.epoch,
        "curve": [scores | {"loss": round(scores["loss"], 4)} for scores in result.curve],
    }
    weights = compact.packed(result.weights, settings.rounding)
    parser = assemble(description, compact.unpacked(weights), device=str(target), precision=precision)
    tune(parser, development)
    # Where the development documents are too few to fit a calibration curve, keep the starting parser's.
    curves = (start.description.calibration if start else {}) | parser.description.calibration
    _is_finished(out, checkpoint.identity)  # another model may have been stored there meanwhile
    description = replace(parser.description, training=facts, languages=sorted({*languages}), calibration=curves)
    parser.description = PARSERS.save(out, description, weights)
    checkpoint.path.unlink(missing_ok=True)
    return parser


def prepare(
    training: Sequence[Document],
    development: Sequence[Document],
    settings: Settings,
    device: torch.device,
    precision: str,
    *,
    start: Start | None = None,
    revision: str | None = None,
    say: Say = lambda line: None,
) -> "Learner":
    """Learn the labels from the training documents, and set up a network for them that is ready for its first step."""
    base = pretrained.fetch(settings.encoder, start.description.encoder_revision if start else revision)
    if start and base.fingerprint != start.description.encoder_fingerprint:
        needed = start.description.settings.encoder
        raise InputError(f"{settings.encoder} has other weights than the {needed} of the parser to start from")
    lost = Inexpressible()
    examples = [Example.of(document, tokenize(document.text, base.tokenizer), lost) for document in training]
    examples = [each for each in examples if len(each.tokens)]
    if not any(each.components for each in examples):
        raise InputError(f"no training component can be learned. {lost.in_words(training)}")
    scheme = Scheme.of(examples, start.description.scheme if start else None)
    precision = choose_precision(precision, device, base.model.config.hidden_size, training=True)
    say(f"{scheme.in_words()}\n{lost.in_words(training)}")
    say(f"Training {settings.encoder} on the {device.type.upper()}, in {precision}")
    facts = {
        "documents": len(training),
        "components": sum(len(document.components) for document in training),
        "relations": sum(len(document.relations) for document in training),
        "inexpressible": {"components": dict(lost.components), "relations": dict(lost.relations)},
        "development_documents": len(development),
        "device": device.type,
        "precision": precision,
        "started_from": start.description.weights_sha256 if start else None,
    }
    description = Description(settings, scheme, base.revision, base.fingerprint, facts)
    if start:
        earlier = start.description
        description = replace(description, link_bias=earlier.link_bias, gate_threshold=earlier.gate_threshold)
    torch.manual_seed(settings.seed)
    network = Network(Encoder(base.model, base.tokenizer, settings.rank), scheme, settings).to(device)
    if start:
        loop.assign(network.learned(), start.weights_for(scheme, loop.to_arrays(network.learned())))
    network.encoder.set_precision(precision)
    return Learner(Parser(network, description), examples, development)


def _is_finished(out: Path, identity: str) -> bool:
    """Whether a folder holds the result of this very training. Any other model in it is an error."""
    PARSERS.check_free(out)
    if PARSERS.holds_model(out) and PARSERS.load(out)[0].training.get("identity") != identity:
        raise InputError(f"{out} holds a parser trained with other settings or data; choose another folder")
    return PARSERS.holds_model(out)


def epoch_plan(examples: Sequence[Example], settings: Settings, epoch: int) -> list[list[Example]]:
    """Shuffle the examples, and group them into the steps of one epoch.

    People paste a lone paragraph, or an essay without its title, and no corpus shows that. So some documents appear
    in those forms too.
    """
    random = np.random.default_rng([settings.seed, epoch])
    texts = []
    for each in examples:
        last = int(each.tokens.paragraph[-1])
        has_title = bool(each.components) and each.paragraph[0] > 0
        texts.append(each.excerpt(1, last) if has_title and random.random() < settings.excerpts else each)
        if last > 0 and each.components and random.random() < settings.excerpts:
            chosen = int(random.choice(each.paragraph))
            if (lone := each.excerpt(chosen, chosen)) is not each:
                texts.append(lone)
    steps: list[list[Example]] = []
    for index in random.permutation(len(texts)):
        if not steps or sum(len(each.tokens) for each in steps[-1]) >= settings.step_tokens:
            steps.append([])
        steps[-1].append(texts[index])
    return steps


@torch.no_grad()
def _false_spans(crf: SpanCRF, gold: Example, least: float) -> np.ndarray:
    """The disjoint [spans, 2] that have more than the `least` probability, and overlap no gold component."""
    spans, probabilities = crf.candidates()
    is_false = ((spans[:, 1:] < gold.spans[:, 0]) | (spans[:, :1] > gold.spans[:, 1])).all(1)  # [spans]
    return choose_spans(spans[is_false], probabilities[is_false], least)[0]


class Learner(loop.Learner):
    """A parser in training with AdamW. What is scored and kept is a running average of its weights."""

    def __init__(self, parser: Parser, examples: Sequence[Example], development: Sequence[Document]) -> None:
        self.parser, self.development, self.settings = parser, development, parser.description.settings
        self.targets = data.TargetEncoder(parser.description.scheme, examples, self.settings.rare_labels)
        self.steps: list[list[Example]] = []
        self.plan = []  # for each epoch, the numbers of its steps
        for epoch in range(self.settings.epochs):
            first = len(self.steps)
            self.steps += epoch_plan(examples, self.settings, epoch)
            self.plan.append(range(first, len(self.steps)))
        self.learned = parser.network.learned()
        self.average = {name: weight.detach().clone() for name, weight in self.learned.items()}
        self.adapter_adam, self.head_adam = (
            Adam({name: each for name, each in self.learned.items() if name.startswith(part)}, **_ADAM)
            for part in ("encoder", "heads")
        )

    def loss(self, states: Tensor, gold: Example) -> Tensor:
        """Return the joint loss of one text, summed over its components, from its token states."""
        heads = self.parser.network.heads
        crf = SpanCRF(heads.boundaries(states), data.boundaries(gold.tokens))
        loss = _SPAN_WEIGHT * crf.loss(torch.from_numpy(gold.spans)).to(states)
        if heads.gate:
            loss -= self.settings.gate * logsigmoid(heads.gate(states) * (1 if gold.components else -1))
        if not gold.components:
            return loss
        scheme = self.parser.description.scheme
        if self.settings.decoys:
            gold = gold.with_decoys(_false_spans(crf, gold, self.settings.decoys), scheme.reach)
        components = data.components(gold.tokens, gold.spans, scheme, states.device)
        return loss + graph_loss(heads(states, components), self.targets(gold, states.device))

    def step(self, number: int) -> float:
        settings, examples, total = self.settings, self.steps[number], len(self.steps)
        random = np.random.default_rng([settings.seed, number, 1])
        torch.manual_seed(random.integers(2**62))
        texts = []
        for each in examples:
            hidden = random.random(len(each.tokens)) < settings.masking
            ids = np.where(hidden, self.parser.tokenizer.mask_token_id, each.tokens.ids)
            texts.append(replace(each.tokens, ids=ids))
        self.parser.network.train()
        loss = torch.stack(list(map(self.loss, self.parser.network.encoder.encode(texts), examples))).sum()
        loss = loss * _TOKENS_A_COMPONENT / max(settings.step_tokens, sum(map(len, texts)))

        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.learned.values(), 1.0)
        schedule = min((number + 1) / (_WARM_UP * total), 1 - number / total)
        self.adapter_adam.step(schedule * settings.adapter_rate)
        self.head_adam.step(schedule * settings.head_rate)
        memory = max(1.0, min(settings.averaging * total, (number + 1) / 4))  # in steps
        for name, weight in self.learned.items():
            self.average[name].lerp_(weight.detach(), 1 / memory)
        return loss.item()

    def evaluate(self) -> Scores:
        if not self.development:
            return {}
        current = loop.to_arrays(self.learned)
        loop.assign(self.learned, self.weights())
        self.parser.network.eval()
        scores = self.parser.score(self.development)
        loop.assign(self.learned, current)
        return scores

    def merit(self, scores: Scores) -> float:
        """The F1 of the annotated edges, with that of the components to break ties."""
        return scores.get("edge", 0.0) + scores.get("component", 0.0) / 100_000

    def weights(self) -> Arrays:
        return loop.to_arrays(self.average)

    def state(self) -> Arrays:
        return loop.to_arrays(self._tensors())

    def restore(self, state: Arrays) -> None:
        loop.assign(self._tensors(), state)

    def _tensors(self) -> dict[str, Tensor]:
        average = {f"average/{name}": weight for name, weight in self.average.items()}
        return {**self.learned, **average, **self.adapter_adam.state, **self.head_adam.state}
