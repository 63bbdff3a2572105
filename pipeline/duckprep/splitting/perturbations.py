"""Carries what was found in single messages over to the samples that hold them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_COLUMNS = ("adversarial_kind", "dialect", "query_standard", "reply_standard")


def describe(samples: pa.Table, findings: pa.Table, held_out: np.ndarray) -> dict[str, pa.Array]:
    """The columns that say how each sample is perturbed. Only a held-out sample gets a kind."""
    found: dict[str, dict[int, dict[str, Any]]] = {}
    for finding in findings.to_pylist():
        found.setdefault(finding["dialogue_id"], {})[finding["turn"]] = finding
    rows = np.flatnonzero(pc.is_in(samples["dialogue_id"], pa.array(list(found), pa.string())).to_numpy())
    columns = {name: np.full(len(samples), None, object) for name in _COLUMNS}
    needed = samples.select(["dialogue_id", "query_turns", "reply_turns", "user_utterances", "reply"])
    for row, sample in zip(rows, needed.take(rows).to_pylist(), strict=True):
        turns = found[sample["dialogue_id"]]
        in_query = [turns.get(turn) for turn in sample["query_turns"]]
        in_reply = [turns[turn] for turn in sample["reply_turns"] if turn in turns]
        if own := [*filter(None, in_query), *in_reply]:
            if held_out[row]:
                columns["adversarial_kind"][row] = min(own, key=lambda finding: not finding["labelled"])["kind"]
            columns["dialect"][row] = next(filter(None, (finding["dialect"] for finding in own)), None)
            columns["query_standard"][row] = "\n".join(
                (finding and finding["standard"]) or text
                for finding, text in zip(in_query, sample["user_utterances"], strict=True)
            )
            columns["reply_standard"][row] = _standard_reply(sample["reply"], in_reply)
    return {name: pa.array(values, pa.string()) for name, values in columns.items()}


def _standard_reply(reply: str, findings: list[dict[str, Any]]) -> str | None:
    # The line ends around a message keep it from matching inside another.
    done, rest = "", f"\n{reply}\n"
    for finding in findings:
        before, typed, after = rest.partition(f"\n{finding['text']}\n")
        if typed and finding["standard"]:
            done, rest = f"{done}{before}\n{finding['standard']}", f"\n{after}"
    standard = (done + rest)[1:-1]
    return None if standard == reply else standard
