"""One line a stage, in place of DVC's commands, lock messages and advice."""

import logging
from collections.abc import Mapping

# DVC's message for each thing that it can do with a stage. None: the line gives the stage's description.
_NEWS = {
    "Running stage '%s':": None,
    "Stage '%s' didn't change, skipping": "unchanged",
    "Stage '%s' is cached - skipping run, checking out outputs": "restored from DVC's cache",
}


class Progress(logging.Filter):
    """A filter for DVC's log handlers. Warnings pass, and with `verbose` everything does."""

    def __init__(self, descriptions: Mapping[str, str], verbose: bool) -> None:
        super().__init__()
        self._descriptions, self._verbose = descriptions, verbose
        self.stages: list[str] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if isinstance(record.msg, str) and record.msg in _NEWS and isinstance(record.args, tuple):
            self.stages.append(stage := str(record.args[0]))
            if not self._verbose:
                done, news = len(self.stages), _NEWS[record.msg] or self._descriptions.get(stage) or "running"
                print(f"[{done}/{max(done, len(self._descriptions))}] {stage}: {news}", flush=True)
        return self._verbose or record.levelno >= logging.WARNING
