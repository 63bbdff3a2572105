"""Fits the adapter: low-rank updates that let BERT see through a typo in one pass, with no mask.

There is little text to learn from, so the unchanged model teaches as well. It reads the clean sentence with
some characters masked, and the adapted one must expect the same characters there. Its guesses also stand in
for a few of them, which keeps the sentences from being learnt by heart.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from duckprep.spelling.confusions import FIRST_HAN, confusions
from duckprep.spelling.reader import Reader
from duckprep.spelling.vocabulary import Vocabulary
from training.spelling.lessons import LONGEST, Lessons
from training.spelling.typist import Pair

_NEVER = -1e4


@dataclass(frozen=True)
class Recipe:
    steps: int = 400
    batch_tokens: int = 3000
    rank: int = 16
    rate: float = 1.5e-3
    teaching: float = 0.06  # the weight of the unchanged model's opinion
    guessed: float = 0.02  # the share of characters that its guesses replace


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, lessons: Lessons, vocabulary: Vocabulary, tokens: int) -> None:
        self._lessons, self._vocabulary, self._tokens = lessons, vocabulary, tokens

    def __iter__(self) -> Iterator[np.ndarray]:
        seed = worker.id if (worker := torch.utils.data.get_worker_info()) else 0
        pairs, chance = self._lessons.pairs(seed), np.random.default_rng(seed)
        while True:
            batches: list[list[Pair]] = [[]]
            for typed, meant in sorted(islice(pairs, self._tokens), key=lambda pair: len(pair[0])):
                if (len(batches[-1]) + 1) * (min(len(typed), LONGEST) + 2) > self._tokens:
                    batches.append([])
                batches[-1].append((typed[:LONGEST], meant[:LONGEST]))
            yield from (encode(batches[at], self._vocabulary) for at in chance.permutation(len(batches)))


def encode(pairs: list[Pair], vocabulary: Vocabulary) -> np.ndarray:
    """Four padded planes: the typed and the meant tokens, then their ranks. Padding is -1."""
    planes = np.full((4, len(pairs), max(len(typed) for typed, _ in pairs) + 2), -1)
    ranks = np.r_[confusions().ranks, -1]
    for row, pair in enumerate(pairs):
        for side, text in enumerate(pair):
            codes = np.frombuffer(text.encode("utf-32-le"), np.int32)
            planes[side, row, : len(text) + 2] = [vocabulary.start, *vocabulary.ids(codes), vocabulary.end]
            planes[2 + side, row, 1 : len(text) + 1] = ranks[np.clip(codes - FIRST_HAN, -1, len(ranks) - 1)]
    return planes


class Student:
    def __init__(self, folder: Path, recipe: Recipe, device: str) -> None:
        torch.manual_seed(0)
        self.recipe, self.device, self.vocabulary = recipe, device, Vocabulary(folder)
        self.reader = Reader(folder, self.vocabulary).to(device).requires_grad_(False).eval()
        self.reader.model.set_attn_implementation("sdpa")
        self._teacher = copy.deepcopy(self.reader).bfloat16()
        self.adapter = {name: tensor.to(device).requires_grad_() for name, tensor in self._untrained()}
        # Added to a layer's output, an update needs no gradient of the layer's own weights: a third less work.
        self._beside = {name for name in self.adapter if name.endswith((".up", ".down"))}
        for name, layer in self.reader.named_modules():
            if f"{name}.weight.up" in self._beside:
                layer.weight.data = layer.weight.data.bfloat16()
                layer.register_forward_hook(partial(self._updated, f"{name}.weight"))
        table = confusions()
        channel = np.full((len(table.characters),) * 2, _NEVER, np.float32)
        channel[np.repeat(range(len(channel)), np.diff(table.starts)), table.intended] = -table.costs
        channel[:, ~self.vocabulary.known] = _NEVER
        np.fill_diagonal(channel, 0)
        self._channel = torch.tensor(channel, device=device)
        self._ids = torch.tensor(self.vocabulary.character_ids, device=device)
        self._unknown = (self._ids == self.vocabulary.unknown) * _NEVER

    def _untrained(self) -> Iterator[tuple[str, Any]]:
        yield "syllables", torch.zeros(int(confusions().syllables.max()) + 1, self.reader.decoder.in_features)
        for name, weight in self.reader.named_parameters():
            if name.startswith("keeper") or (weight.ndim == 1 and name.startswith("model.") and len(weight) < 4096):
                yield name, weight.detach().clone()
            elif weight.ndim == 2 and name.startswith("model.") and "embeddings" not in name:
                yield f"{name}.up", torch.zeros(len(weight), self.recipe.rank)
                yield f"{name}.down", torch.randn(self.recipe.rank, weight.shape[1]) * weight.shape[1] ** -0.5

    def _updated(self, name: str, layer: Any, inputs: Any, output: Any) -> Any:
        return output + inputs[0] @ self.adapter[f"{name}.down"].T @ self.adapter[f"{name}.up"].T

    def read(self, ids: Any, typed: Any) -> tuple[Any, Any]:
        """At each position that has a typed rank: the logits, and the scores with channel and bonus added."""
        weights = self.reader.adapted_weights({k: v for k, v in self.adapter.items() if k not in self._beside})
        with torch.autocast(self.device, torch.bfloat16):
            logits, bonus = torch.func.functional_call(self.reader, weights, (ids.clamp(min=0), ids >= 0))
        logits, ranks = logits[typed >= 0].float(), typed[typed >= 0]
        scores = (logits + self._channel[ranks]).scatter_add(1, ranks[:, None], bonus[typed >= 0, None].float())
        return logits, scores

    def loss(self, batch: Any) -> Any:
        typed_ids, meant_ids, typed, meant = batch.to(self.device)
        present = (typed >= 0) & (meant >= 0)
        draw = torch.rand(typed.shape, device=self.device).masked_fill(~present, 1)
        right = typed == meant
        hidden = (draw < 0.15) | (present & ~right)
        with torch.no_grad():
            masked = meant_ids.clamp(min=0).masked_fill(hidden, self.vocabulary.mask)
            expected = self._teacher(masked, meant_ids >= 0)[0][hidden].float() + self._unknown
            guesses = typed.masked_scatter(hidden, torch.multinomial((expected / 0.7).softmax(1), 1))
        guessed, blank = right & (draw < self.recipe.guessed), right & hidden & (draw > 0.09)
        typed, meant = (torch.where(guessed, guesses, side) for side in (typed, meant))
        ids = torch.where(guessed, self._ids[guesses], typed_ids).masked_fill(blank, self.vocabulary.mask)
        logits, scores = self.read(ids, typed.masked_fill(~present, -1))

        reachable = (self._channel[typed[present], meant[present]] > _NEVER) & ~blank[present]
        mending = functional.cross_entropy(scores, meant[present].masked_fill(~reachable, -100), reduction="sum")
        # A character in plain view is judged by `mending` alone; the teacher ranks the others.
        in_view = functional.one_hot(typed[hidden], len(self._ids)) * ~blank[hidden, None] * _NEVER
        taught = functional.kl_div(
            (logits[hidden[present]] + in_view + self._unknown).log_softmax(1),
            (expected + in_view).softmax(1),
            reduction="sum",
        )
        return (mending + self.recipe.teaching * taught) / present.sum()

    def study(self, lessons: Lessons, workers: int, report: Callable[[int], None] = print) -> None:
        recipe = self.recipe
        batches = Batches(lessons, self.vocabulary, recipe.batch_tokens)
        slow = [tensor for name, tensor in self.adapter.items() if tensor.ndim == 1 or name == "syllables"]
        fast = [tensor for name, tensor in self.adapter.items() if tensor.ndim == 2 and name != "syllables"]
        optimizer = torch.optim.AdamW(
            [
                {"params": fast, "weight_decay": 0.05},
                {"params": slow, "lr": recipe.rate / 4, "weight_decay": 0},
            ],
            recipe.rate,
            betas=(0.9, 0.98),
            fused=True,
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 30, 1 - step / recipe.steps)
        )
        loader = torch.utils.data.DataLoader(batches, batch_size=None, num_workers=workers)
        for step, batch in enumerate(islice(loader, recipe.steps), 1):
            self.loss(batch).backward()
            torch.nn.utils.clip_grad_norm_(self.adapter.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            if step % 20 == 0 or step == recipe.steps:
                report(step)

    def arrays(self) -> dict[str, np.ndarray]:
        """For shipping: a matrix is 8-bit with a scale for each row."""
        arrays = {}
        for name, tensor in self.adapter.items():
            array = tensor.detach().cpu().numpy()
            if array.ndim == 2:
                scale = np.abs(array).max(axis=1, keepdims=True) / 63 + 1e-7
                arrays[f"{name}.scale"] = scale.astype(np.float32)
                arrays[name] = np.rint(array / scale).astype(np.int8)
            else:
                arrays[name] = array.astype(np.float16)
        return arrays
