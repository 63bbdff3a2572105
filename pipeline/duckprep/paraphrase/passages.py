"""What Sentence-BERT reads of a reply and its variants. Its time grows with every character."""

from collections.abc import Sequence

from duckprep.paraphrase.edits import Variant, apply
from duckprep.paraphrase.syntax import Reply

# In less text than this, one changed word sways the cosine whatever it means.
_SHORTEST = 12


def passages(reply: Reply, variants: Sequence[Variant]) -> tuple[str, list[str]]:
    """The reply and each variant, without the clauses at either end that none of them changes."""
    # The model cannot know what a triple vouches for, and a particle never moves it far.
    judged = [
        [edit for edit in variant.edits if not edit.kind.slight and edit.kind.generator != "knowledge"]
        for variant in variants
    ]
    edits = [edit for some in judged for edit in some]
    start, end = 0, len(reply.text)
    if edits:
        first, last = min(edit.start for edit in edits), max(edit.end for edit in edits)
        for clause in reversed(reply.clauses):
            if clause.start > last and clause.start >= _SHORTEST:
                end = clause.start
        for clause in reply.clauses:
            if clause.start <= first and end - clause.start >= _SHORTEST:
                start = clause.start
    texts = [apply(reply.text, some) for some in judged]
    return reply.text[start:end], [text[start : len(text) - len(reply.text) + end] for text in texts]
