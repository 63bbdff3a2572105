"""The parameters of params.yaml: one module a stage, each the only place that declares them."""

from typing import Literal

from pydantic import Field

from duckprep.params.adversarial import AdversarialParams
from duckprep.params.ingest import IngestParams
from duckprep.params.merge import MergeParams
from duckprep.params.score import ScoreParams
from duckprep.params.section import Section
from duckprep.params.segment import SegmentParams
from duckprep.params.split import SplitParams
from duckprep.params.variants import VariantsParams


class Params(Section):
    engine: Literal["local", "ray"] = Field("local", description="What runs the shards: local or ray")
    workers: int | None = Field(None, ge=1, description="Worker processes; null takes one a core")
    ingest: IngestParams = IngestParams()
    segment: SegmentParams = SegmentParams()
    merge: MergeParams = MergeParams()
    adversarial: AdversarialParams = AdversarialParams()
    split: SplitParams = SplitParams()
    variants: VariantsParams = VariantsParams()
    score: ScoreParams = ScoreParams()
