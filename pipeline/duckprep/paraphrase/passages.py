"""What Sentence-BERT reads to judge an edit. Its time grows with every character, so it reads little."""

from duckprep.paraphrase.edits import Edit, apply
from duckprep.paraphrase.syntax import Reply

# In less text than this, one changed word sways the cosine whatever it means.
_SHORTEST = 8
_LONGEST_CLAUSE = 10


def passages(reply: Reply, edit: Edit) -> tuple[str, str]:
    """The edit's clause before and after it: cut to the nearest words if long, widened if short."""
    start, end = edit.start, edit.end
    clause = reply.clauses[min(reply.clause_number(start), len(reply.clauses) - 1)]
    if clause.end - clause.start <= _LONGEST_CLAUSE:
        start, end = min(start, clause.start), max(end, clause.end)
    while end - start < _SHORTEST:
        before = max((at for at in reply.starting if at < start), default=start)
        after = min((at for at in reply.ending if at > end), default=end)
        if (before, after) == (start, end):
            break
        start, end = before, after
    new = apply(reply.text, [edit])
    return reply.text[start:end], new[start : len(new) - len(reply.text) + end]
