"""What a user's own feature or head is written with. See docs/comparing-parsers.md."""

from elmolex.network.modules import FeatureModule, HeadModule, Layout, module_of, with_row_names
from elmolex.pipeline.neural.batch import Batch, Example
from elmolex.pipeline.neural.ensemble import Scores
from elmolex.pipeline.neural.heads.tags import Classifier
from elmolex.pipeline.neural.parts import (
    Feature,
    FormFeature,
    Head,
    Setup,
    register_feature,
    register_head,
)
from elmolex.strict import Strict as Settings

__all__ = [
    "Batch", "Classifier", "Example", "Feature", "FeatureModule", "FormFeature", "Head",
    "HeadModule", "Layout", "Scores", "Settings", "Setup", "module_of", "register_feature",
    "register_head", "with_row_names",
]  # fmt: skip
