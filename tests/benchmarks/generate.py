"""Writes a corpus like real logs, of any size: python -m tests.benchmarks.generate CORPORA MESSAGES FILE

Dialogues are stretches of the measuring side of KdConv, CrossWOZ and CPED, with clauses exchanged so that
at most 30% of the messages repeat one before. 35% of the user's turns have several messages, and 10% of the
dialogues have a turn in Cantonese or with a typo, of which half are labelled. A third of the dialogues open or
close with stock replies, and 8% give a name, a phone number and an address. All times are synthetic: a quarter of a
user's messages follow within 800 ms, and the rest after seconds.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import orjson
import xxhash
from pypinyin import lazy_pinyin
from training.corpora import chat_sets

GREETINGS = ["在吗", "你好", "在吗？", "请问", "亲", "您好", "那个", "哈喽"]
OPENINGS = ["您好，请问有什么可以帮您？", "亲，在的呢", "您好，很高兴为您服务", "请您稍等，马上为您查询"]
CLOSINGS = ["请问还有其他可以帮到您的吗？", "感谢您的支持，祝您生活愉快", "不客气", "麻烦您对我的服务做出评价，谢谢"]
PLACES = ["浙江省杭州市西湖区", "广东省深圳市南山区", "四川省成都市武侯区", "北京市朝阳区", "湖北省武汉市洪山区"]
CLAUSE = re.compile(r"[^，。？！ ]+[，。？！]*")


class Generator:
    def __init__(self, root, seed=0, several=0.35, perturbed=0.1):
        self.rng, self.several, self.perturbed = random.Random(seed), several, perturbed
        self.sources = []
        for load in (chat_sets.kdconv, chat_sets.crosswoz, chat_sets.cped):
            dialogues = [texts for texts in load(root, chat_sets.MEASURE) if len(texts) > 1]
            sides = [[text for texts in dialogues for text in texts[side::2]] for side in (0, 1)]
            clauses = [
                [clause.rstrip("，。？！") for text in side for clause in CLAUSE.findall(text)] for side in sides
            ]
            self.sources.append((dialogues, sides, clauses))
        spoken = Path(root, "segmentation/hkcancor/hkcancor.seg.txt").read_text("utf-8").replace(" ", "")
        self.cantonese = [line for line in spoken.splitlines() if 8 <= len(line) <= 40]
        self.homophones, by_sound = {}, defaultdict(list)
        for character in sorted(set(re.findall("[一-龥]", "".join(self.sources[2][1][0])))):
            self.homophones[character] = by_sound[lazy_pinyin(character)[0]]
            self.homophones[character].append(character)
        self.seen = bytearray(2**27)
        self.messages = self.repeats = self.dialogues = 0

    def fresh(self, text, clauses, is_set=False):
        """The text, or one made from it that is new, if repeats have reached their share. A set text stays."""
        for attempt in range(100):
            byte, bit = divmod(xxhash.xxh3_64_intdigest(text.encode()) % 2**30, 8)
            repeated = self.seen[byte] >> bit & 1
            if is_set or not repeated or self.repeats < 0.28 * self.messages:
                break
            parts = CLAUSE.findall(text)
            other = self.rng.choice(clauses) + "，"
            if len(parts) > 1 and attempt % 3 < 2:
                parts[self.rng.randrange(len(parts) - 1)] = other
            else:
                parts.insert(0, other)
            text = "".join(parts)
        self.seen[byte] |= 1 << bit
        self.repeats += repeated
        self.messages += 1
        return text

    def burst(self, text, others):
        parts, way = [part.rstrip("，。") for part in CLAUSE.findall(text)], self.rng.random()
        if way < 0.6 and len(parts) > 1:
            return [*parts[:2], "，".join(parts[2:])] if len(parts) > 2 else parts
        return [self.rng.choice(GREETINGS if way < 0.3 or way > 0.85 else others), text]

    def perturb(self, turn):
        rng, text = self.rng, turn["text"]
        places = [at for at, character in enumerate(text) if len(self.homophones.get(character, ())) > 1]
        if places and rng.random() < 0.6:
            at = rng.choice(places)
            wrong = rng.choice([other for other in self.homophones[text[at]] if other != text[at]])
            turn["text"], kind = text[:at] + wrong + text[at + 1 :], "typo"
        else:
            turn["text"], kind = (
                rng.choice(self.cantonese)[:16] + "，" + rng.choice(self.cantonese),
                "dialect",
            )
        if rng.random() < 0.5:
            turn["perturbation"] = kind

    def address(self):
        rng = self.rng
        name = rng.choice("王李张刘陈杨黄赵周吴") + "".join(
            rng.sample("伟芳娜敏静丽强磊军洋勇艳杰涛明超", rng.randint(1, 2))
        )
        street = (
            "".join(rng.sample("文华兴和平安康建新光", 2))
            + f"路{rng.randint(1, 900)}号{rng.randint(1, 30)}栋{rng.randint(101, 2604)}"
        )
        return f"{name} 13{rng.randrange(10**9):09} {rng.choice(PLACES)}{street}"

    def dialogue(self):
        rng = self.rng
        dialogues, sides, clauses = rng.choice(self.sources)
        texts = rng.choice(dialogues)
        start = 2 * rng.randrange(len(texts) // 2)
        time, turns = 1_700_000_000_000 + self.dialogues * 60_000, []
        texts = [(text, False) for text in texts[start : start + 2 * rng.randint(1, 7)]]
        if rng.random() < 0.08:
            texts[:0] = [(self.address(), True), ("好的，已为您修改地址", True)]
        if rng.random() < 0.33:
            texts[:0] = [(rng.choice(GREETINGS), True), (rng.choice(OPENINGS), True)]
            texts += [("好的，谢谢", True), (rng.choice(CLOSINGS), True)][len(texts) % 2 :]
        for place, (text, is_set) in enumerate(texts):
            side = place % 2
            time += rng.randint(1000, 9000)
            for message in (
                self.burst(text, sides[0]) if not (side or is_set) and rng.random() < self.several else [text]
            ):
                time += rng.randint(100, 790) if rng.random() < 0.25 else rng.randint(800, 12_000)
                role = ("user", "assistant")[side]
                turns.append({"role": role, "text": self.fresh(message, clauses[side], is_set), "timestamp": time})
        if rng.random() < self.perturbed:
            self.perturb(rng.choice([turn for turn in turns if turn["role"] == "user"]))
        self.dialogues += 1
        return {"id": f"g{self.dialogues}", "turns": turns}

    def write(self, path, messages):
        """Goes on from what was written before, so that a second file is new data."""
        path.parent.mkdir(parents=True, exist_ok=True)
        end = self.messages + messages
        with path.open("wb") as file:
            while self.messages < end:
                file.write(orjson.dumps(self.dialogue(), option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    generator = Generator(sys.argv[1])
    generator.write(Path(sys.argv[3]), int(sys.argv[2]))
    print(f"{generator.dialogues:,} dialogues, {generator.messages:,} messages, {generator.repeats:,} repeats")
