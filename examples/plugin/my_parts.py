"""A feature and a head of one's own: a word's length, and the side on which its head lies."""

import numpy as np
from torch import nn

from elmolex import plugins


@plugins.register_feature("length")
class Length(plugins.Feature):
    class Settings(plugins.Settings):
        size: int = 8

    def encode(self, batch):
        return {"lengths": np.array([min(len(word.form), 15) for word in batch.words])}


@plugins.module_of(Length)
class LengthVectors(plugins.FeatureModule):
    def __init__(self, feature):
        super().__init__(feature.settings.size)
        self.table = nn.Embedding(16, self.size)

    def forward(self, lengths):
        return self.table(lengths)


@plugins.register_head("Side")
class Side(plugins.Classifier):
    def class_of(self, word):
        if word.head == "_":
            return ""
        return "Left" if int(word.head) < int(word.id) else "Right"
