"""Runs a command and watches its processes: time and peak memory, by stage."""

import json
import re
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import chain

import psutil

# As `duckprep run` says it, or DVC itself.
STAGE_STARTS = re.compile(r"(?:\[\d+/\d+] |Running stage ')(\w+)")


def run_command(logs, project, *settings):
    return [sys.executable, "-m", "duckprep", "run", logs, "-o", project, *(f"-S{each}" for each in settings)]


def contents(project):
    """The hash of each file of each split."""
    return json.loads((project / "data/splits/manifest.json").read_bytes())["splits"]


def watch(command, **options):
    """The seconds in all, and for each stage its seconds and the peak of all processes' memory together.

    Memory is the proportional set size, which counts a page that several processes share once.
    """
    stages = defaultdict(lambda: [0.0, 0])
    started = last = time.perf_counter()
    stage = "dvc"

    def measure(process):
        # Reading it walks the page tables, which would slow the run if done more often.
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
                stages[stage][1] = max(stages[stage][1], sum(p.memory_full_info().pss for p in family))
            time.sleep(1)

    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        threading.Thread(target=measure, args=(process,), daemon=True).start()
        for line in chain(process.stdout, [""]):
            stages[stage][0] += (now := time.perf_counter()) - last
            last = now
            if found := STAGE_STARTS.match(line):
                stage = found[1]
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, dict(stages)


def show(title, seconds, stages, messages):
    print(f"\n{title}: {seconds:.1f} s, {max(peak for _, peak in stages.values()) / 2**30:.2f} GB")
    for stage, (spent, peak) in stages.items():
        print(
            f"  {stage:12}{spent:8.1f} s{messages / max(spent, 1e-3):12,.0f} messages/s{peak / 2**30:7.2f} GB",
            flush=True,
        )
