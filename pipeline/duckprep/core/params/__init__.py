"""The parameters of params.yaml: one module a stage, each the only place that declares them."""

from typing import Literal

from pydantic import Field

from duckprep.core.params.adversarial import AdversarialParams
from duckprep.core.params.clean import CleanParams
from duckprep.core.params.export import ExportParams
from duckprep.core.params.ingest import IngestParams
from duckprep.core.params.merge import MergeParams
from duckprep.core.params.score import ScoreParams
from duckprep.core.params.section import Section, path_field
from duckprep.core.params.segment import SegmentParams
from duckprep.core.params.split import SplitParams
from duckprep.core.params.variants import VariantsParams

# The groups of parameters that shape the rows.
SHAPING = ("ingest.", "clean.", "segment.", "merge.", "adversarial.", "split.", "variants.", "export.", "overrides")


class Params(Section):
    engine: Literal["local", "ray"] = Field("local", description="What runs the shards: local or ray")
    workers: int | None = Field(None, ge=1, description="Worker processes; null takes one a core")
    overrides: str | None = path_field(None, "A table (CSV or xlsx) that corrects single decisions")
    ingest: IngestParams = IngestParams()
    clean: CleanParams = CleanParams()
    segment: SegmentParams = SegmentParams()
    merge: MergeParams = MergeParams()
    adversarial: AdversarialParams = AdversarialParams()
    split: SplitParams = SplitParams()
    variants: VariantsParams = VariantsParams()
    export: ExportParams = ExportParams()
    score: ScoreParams = ScoreParams()
