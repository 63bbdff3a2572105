"""Checks the splits with real trainers: python -m tests.benchmarks.trainers SPLITS CHECK

CHECK is swift, trl, llamafactory, llamafactory-v1 or size. Each trainer wants an environment of its own, and none
needs duckprep in it.
"""

import re
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import datasets

END = "<|im_end|>"
LIMIT = 8192  # in bytes, which are the tiny model's tokens


def tiny_tokenizer():
    """Bytes, with ChatML's template."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import Qwen2Tokenizer

    vocabulary = [*sorted(ByteLevel.alphabet()), "<|endoftext|>", "<|im_start|>", END]
    tokenizer = Qwen2Tokenizer({token: number for number, token in enumerate(vocabulary)}, [], eos_token=END)
    tokenizer.add_tokens(["<|im_start|>"], special_tokens=True)
    tokenizer.chat_template = (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )
    return tokenizer


def tiny_model(folder):
    """Saves a random Qwen2, and returns its tokenizer."""
    from transformers import Qwen2Config, Qwen2ForCausalLM

    tokenizer = tiny_tokenizer()
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1, "num_key_value_heads": 1}
    Qwen2ForCausalLM(Qwen2Config(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return tokenizer


def documented(name):
    """A function from the manual, so that what is checked is what users copy."""
    page = (Path(__file__).parents[2] / "docs/training.md").read_text("utf-8")
    scope = {}
    exec(re.search(rf"```python\n(def {name}\(.*?)```", page, re.DOTALL)[1], scope)
    return scope[name]


def conversations(splits):
    return datasets.load_dataset(splits, "conversations")["train"]


def taught(tokenizer, labels):
    """The text of each stretch of labels, without the template's marks."""
    stretches = [list(ids) for counts, ids in groupby(map(int, labels), lambda label: label >= 0) if counts]
    return [tokenizer.decode(ids).removeprefix("<|im_start|>assistant\n").split(END)[0] for ids in stretches]


def check_labels(name, tokenizer, labels, rows):
    """`labels` has a list for each row, in any order."""
    wanted = [[message["content"] for message in row["messages"] if message["weight"]] for row in rows]
    assert sorted(taught(tokenizer, row) for row in labels) == sorted(wanted)
    masked = sum(m["role"] == "assistant" and not m["weight"] for row in rows for m in row["messages"])
    assert masked, "no reply has weight 0, so this shows nothing: lower export.max_length"
    print(f"{name}: labels on all {sum(map(len, wanted))} replies of weight 1, and on none of the {masked} others")


def check_swift(splits, folder):
    from swift import SftArguments
    from swift.pipelines.train.sft import SwiftSft

    class Job(SwiftSft):
        def train(self, trainer):
            self.trainer = trainer
            return super().train(trainer)

    tokenizer = tiny_model(folder)
    files = sorted(map(str, Path(splits).glob("conversations/train/*.parquet")))
    model = {"model": folder, "model_type": "qwen2", "template": "qwen", "tuner_type": "full", "torch_dtype": "float32"}
    step = {"max_steps": 1, "use_cpu": True, "report_to": ["none"], "save_strategy": "no", "dataloader_num_workers": 0}
    job = Job(
        SftArguments(dataset=files, output_dir=f"{folder}/out", max_length=LIMIT, check_model=False, **model, **step)
    )
    job.main()
    assert job.trainer.state.global_step == 1
    labels = [batch["labels"][0] for batch in job.trainer.get_train_dataloader()]
    check_labels("ms-swift", tokenizer, labels, conversations(splits))


def check_trl(splits, folder):
    from trl import SFTConfig, SFTTrainer

    tokenizer = tiny_model(folder)

    def step(name, rows):
        options = {"max_steps": 1, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False, "report_to": []}
        config = SFTConfig(f"{folder}/out", max_length=LIMIT, **options)
        trainer = SFTTrainer(folder, config, train_dataset=rows, processing_class=tokenizer)
        print(f"{name}: loss {trainer.train().training_loss:.2f} on {len(trainer.train_dataset)} of {len(rows)} rows")
        return [trainer.data_collator([row])["labels"][0] for row in trainer.train_dataset]

    train = datasets.load_dataset(splits)["train"]
    step("rows as they are", train)
    last_reply = train.map(
        lambda row: {"prompt": row["messages"][:-1], "completion": row["messages"][-1:]},
        remove_columns=train.column_names,
    )
    labels = step("the last reply only", last_reply)
    assert [taught(tokenizer, row) for row in labels] == [[reply] for reply in train["reply"]]

    rows = conversations(splits)
    assert all(row.min() >= 0 for row in step("conversations as they are", rows)), "TRL now reads the weights"
    labelled = rows.map(documented("with_mask"), fn_kwargs={"tokenizer": tokenizer})
    check_labels("TRL", tokenizer, step("conversations with the mask", labelled), rows)


def check_llamafactory(splits, folder):
    from llamafactory.data.loader import _load_single_dataset
    from llamafactory.data.parser import get_dataset_list
    from llamafactory.hparams import DataArguments, ModelArguments
    from transformers import Seq2SeqTrainingArguments

    arguments = ModelArguments("unused"), DataArguments(dataset_dir=splits), Seq2SeqTrainingArguments(folder)

    def read(name):
        (described,) = get_dataset_list([name], splits)
        return _load_single_dataset(described, *arguments)

    for split, wanted in datasets.load_dataset(splits).items():
        assert [row[0]["content"] for row in read(f"duckprep_{split}")["_response"] if row] == list(wanted["reply"])
        print(f"{split}: all {len(wanted)} rows read")
    rows, listed = conversations(splits), read("duckprep_conversations_train_ignoring_weights")
    assert sum(map(bool, listed["_response"])) == len(rows)
    assert {key for row in listed["_prompt"] for message in row for key in message} == {"role", "content"}
    print(f"conversations: all {len(rows)} rows read, without their weights")


def check_llamafactory_v1(splits, _):
    from llamafactory.v1.core.utils.rendering import Renderer

    tokenizer, rows = tiny_tokenizer(), conversations(splits)
    samples = list(map(documented("for_llamafactory_v1"), rows))
    inputs = Renderer("qwen3_nothink", tokenizer).process_samples(samples)
    check_labels("LLaMA-Factory v1", tokenizer, [row["labels"] for row in inputs], rows)


def check_size(splits, _):
    def characters(rows):
        return sum(len(message["content"]) for messages in rows["messages"] for message in messages)

    whole, per_reply = characters(conversations(splits)), characters(datasets.load_dataset(splits)["train"])
    print(f"train: {whole:,} characters as conversations, {per_reply:,} as rows ({whole / per_reply:.0%})")


if __name__ == "__main__":
    checks = {
        "swift": check_swift,
        "trl": check_trl,
        "llamafactory": check_llamafactory,
        "llamafactory-v1": check_llamafactory_v1,
        "size": check_size,
    }
    with tempfile.TemporaryDirectory() as scratch:
        checks[sys.argv[2]](sys.argv[1], scratch)
