# duckprep project, format 2
#
# DVC cannot see imported modules, installed packages, or files that a parameter names. So `check` runs
# first every time, and writes a fingerprint of those for each stage, which that stage depends on.
vars:
  - fingerprints: data/interim/fingerprints
    provenance: data/interim/provenance.json
    ingested: data/interim/ingested
    dialogues: data/interim/dialogues
    draws: data/interim/draws
    inputs: data/interim/inputs.json
    segmenter: data/interim/segmenter
    merged: data/interim/merged
    findings: data/interim/findings
    assigned: data/interim/assigned
    references: data/interim/references
    splits: data/splits
    audit: data/audit
    metrics: data/report/metrics
    plots: data/report/plots
    page: data/report/index.html
    scores: data/scores

stages:
  check:
    desc: Checks the parameters and takes the fingerprints
    cmd: python stages/check.py fingerprints=${fingerprints} provenance=${provenance}
    always_changed: true
    outs:
      - ${fingerprints}
      - ${provenance}

  ingest:
    desc: Reads the logs, repairs encodings and masks personal details
    cmd: >-
      python stages/ingest.py dialogues=${ingested} draws=${draws} inputs=${inputs}
      rejects=${audit}/rejects.parquet edits=${audit}/edits.parquet metrics=${metrics}/ingest.json
    params: [ingest, split.seed, split.validation, split.test]
    deps:
      - stages/ingest.py
      - ${fingerprints}/ingest.json
    outs:
      - ${ingested}
      - ${draws}
      - ${inputs}
      - ${audit}/rejects.parquet
      - ${audit}/edits.parquet
    metrics:
      - ${metrics}/ingest.json

  clean:
    desc: Takes out what is not speech, and flags or drops replies
    cmd: >-
      python stages/clean.py ingested=${ingested} dialogues=${dialogues} audit=${audit}/cleaning.parquet
      metrics=${metrics}/clean.json
    params: [clean, overrides]
    deps:
      - stages/clean.py
      - ${fingerprints}/clean.json
      - ${ingested}
    outs:
      - ${dialogues}
      - ${audit}/cleaning.parquet
    metrics:
      - ${metrics}/clean.json

  segment:
    desc: Adapts the CRF word segmenter to the corpus
    cmd: python stages/segment.py dialogues=${dialogues} segmenter=${segmenter} metrics=${metrics}/segment.json
    params: [segment]
    deps:
      - stages/segment.py
      - ${fingerprints}/segment.json
      - ${dialogues}
    outs:
      - ${segmenter}
    metrics:
      - ${metrics}/segment.json

  merge:
    desc: Merges a user's messages into units, and pairs each reply with one
    cmd: >-
      python stages/merge.py dialogues=${dialogues} samples=${merged} unanswered=${audit}/unanswered.parquet
      merges=${audit}/merges.parquet plots=${plots} metrics=${metrics}/merge.json
    params: [merge]
    deps:
      - stages/merge.py
      - ${fingerprints}/merge.json
      - ${dialogues}
    outs:
      - ${merged}
      - ${audit}/unanswered.parquet
      - ${audit}/merges.parquet
      - ${plots}
    metrics:
      - ${metrics}/merge.json

  adversarial:
    desc: Finds dialect and typos, and writes their standard forms
    cmd: >-
      python stages/adversarial.py dialogues=${dialogues} findings=${findings}
      metrics=${metrics}/adversarial.json
    params: [adversarial, segment.lexicon]
    deps:
      - stages/adversarial.py
      - ${fingerprints}/adversarial.json
      - ${dialogues}
    outs:
      - ${findings}
    metrics:
      - ${metrics}/adversarial.json

  split:
    desc: Assigns dialogues to splits, drops duplicates, caps stock replies and checks for leaks
    cmd: >-
      python stages/split.py dialogues=${dialogues} draws=${draws} samples=${merged} findings=${findings}
      assigned=${assigned} dropped=${audit}/dropped.parquet metrics=${metrics}/split.json
    params: [split, clean.max_repeats]
    deps:
      - stages/split.py
      - ${fingerprints}/split.json
      - ${dialogues}
      - ${draws}
      - ${merged}
      - ${findings}
    outs:
      - ${assigned}
      - ${audit}/dropped.parquet
    metrics:
      - ${metrics}/split.json

  variants:
    desc: Paraphrases the evaluation replies
    cmd: python stages/variants.py samples=${assigned} references=${references} metrics=${metrics}/variants.json
    params: [variants, segment.lexicon]
    deps:
      - stages/variants.py
      - ${fingerprints}/variants.json
      - ${assigned}
    outs:
      - ${references}
    metrics:
      - ${metrics}/variants.json

  export:
    desc: Writes the four splits, the conversations, their card and their manifest
    cmd: >-
      python stages/export.py samples=${assigned} references=${references} segmenter=${segmenter}
      provenance=${provenance} inputs=${inputs} splits=${splits} metrics=${metrics}/export.json
    params: [ingest, clean, segment, merge, adversarial, split, variants, export, overrides]
    deps:
      - stages/export.py
      - ${fingerprints}/export.json
      - ${provenance}
      - ${inputs}
      - ${assigned}
      - ${references}
      - ${segmenter}
    outs:
      - ${splits}
    metrics:
      - ${metrics}/export.json

  report:
    desc: Checks that the counts add up, and writes the report
    cmd: >-
      python stages/report.py splits=${splits} audit=${audit} findings=${findings} plots=${plots}
      stage_metrics=${metrics} page=${page} metrics=${metrics}/report.json
    deps:
      - stages/report.py
      - ${fingerprints}/report.json
      - ${splits}
      - ${findings}
      - ${plots}
      - ${audit}/rejects.parquet
      - ${audit}/edits.parquet
      - ${audit}/cleaning.parquet
      - ${audit}/unanswered.parquet
      - ${audit}/merges.parquet
      - ${audit}/dropped.parquet
      - ${metrics}/ingest.json
      - ${metrics}/clean.json
      - ${metrics}/segment.json
      - ${metrics}/merge.json
      - ${metrics}/adversarial.json
      - ${metrics}/split.json
      - ${metrics}/variants.json
      - ${metrics}/export.json
    outs:
      - ${page}
    metrics:
      - ${metrics}/report.json

  score:
    desc: Scores the files in score.replies, if there are any
    cmd: python stages/score.py splits=${splits} scores=${scores} metrics=${metrics}/score.json
    params: [score]
    deps:
      - stages/score.py
      - ${fingerprints}/score.json
      - ${splits}
    outs:
      - ${scores}
    metrics:
      - ${metrics}/score.json

plots:
  - data/report/plots/gap_ms.csv:
      x: gap_ms
      y: pairs
      title: Gaps between a user's messages (merge.max_gap_ms)
  - data/report/plots/similarity.csv:
      x: similarity
      y: pairs
      title: Similarity of neighbouring messages (merge.similarity)
