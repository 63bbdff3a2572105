"""A fine-tuned BERT that cuts text for the CRF to learn from. It runs on a GPU if there is one."""

import random
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForTokenClassification, AutoTokenizer, get_linear_schedule_with_warmup

LONGEST_TEXT = 126
EPOCHS, BATCH, LEARNING_RATE = 3, 64, 1e-4
# The lower two thirds of BERT, so that a CPU builds the model within an hour.
LAYERS = 8
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

# Words, and the number of their word standard. Each has a first token of its own; 0 is duckprep's.
Example = tuple[Sequence[str], int]


class Teacher:
    def __init__(self, bert: Path) -> None:
        torch.manual_seed(0)
        self._vocabulary = AutoTokenizer.from_pretrained(bert).get_vocab()
        self._network = AutoModelForTokenClassification.from_pretrained(
            bert, num_labels=2, num_hidden_layers=LAYERS, attention_probs_dropout_prob=0.0
        ).to(DEVICE)
        self._network.bert.embeddings.word_embeddings.requires_grad_(False)

    def learn(self, examples: Sequence[Example]) -> None:
        shuffle = random.Random(0)
        batches = []
        for _ in range(EPOCHS):
            ordered = sorted(examples, key=lambda example: len("".join(example[0])) * shuffle.uniform(1, 1.3))
            epoch = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
            batches += shuffle.sample(epoch, len(epoch))
        optimizer = torch.optim.AdamW(self._network.parameters(), LEARNING_RATE, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
        self._network.train()
        for batch in tqdm(batches, "Teaching"):
            tokens = _padded([self._tokens("".join(words), standard) for words, standard in batch], 0)
            labels = _padded([_labels(words) for words, _ in batch], -100)
            with torch.autocast(DEVICE, torch.bfloat16):
                loss = self._network(tokens, attention_mask=tokens > 0, labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

    @torch.inference_mode()
    def cut_chances(self, texts: Sequence[str]) -> np.ndarray:
        """For each character of the joined texts, the chance out of 255 that a word begins there."""
        self._network.eval().bfloat16()
        starts = np.array([0, *accumulate(map(len, texts))])
        chances = np.zeros(starts[-1], np.uint8)
        by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for length, group in groupby(tqdm(by_length, "Cutting"), lambda index: len(texts[index])):
            indices, step = list(group), 4096 // (length + 2)
            for batch in (indices[start : start + step] for start in range(0, len(indices), step)):
                logits = self._network(_padded([self._tokens(texts[i], 0) for i in batch], 0)).logits
                chance = logits[:, 1:-1].float().softmax(-1)[..., 1] * 255
                chances[starts[batch][:, None] + np.arange(length)] = chance.round().byte().cpu().numpy()
        chances[starts[:-1]] = 255
        return chances

    def _tokens(self, text: str, standard: int) -> list[int]:
        first = f"[unused{standard}]" if standard else "[CLS]"
        unknown = self._vocabulary["[UNK]"]
        return [self._vocabulary.get(token, unknown) for token in (first, *text[:LONGEST_TEXT], "[SEP]")]


def _labels(words: Sequence[str]) -> list[int]:
    begins = [int(place == 0) for word in words for place in range(len(word))]
    return [-100, *begins[:LONGEST_TEXT], -100]


def _padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows], device=DEVICE)
