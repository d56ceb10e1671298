"""Scores for the templates of enhanced arcs, from the words' states and the tree."""

import torch
from torch import Tensor, nn

from elmolex.network.heads.tree import DISTANCES, distance_classes
from elmolex.network.modules import (
    HeadModule,
    Layout,
    Tensors,
    group_sums,
    module_of,
    with_row_names,
)
from elmolex.pipeline.neural.heads.enhanced import EnhancedHead
from elmolex.pipeline.neural.vocabulary import Vocabulary

_SPREAD = 0.5


@module_of(EnhancedHead)
class EnhancedModule(HeadModule):
    """It sends no gradient back and uses up no random numbers, so the rest learns as without it."""

    # At full speed, even where the rest is only adapted.
    own_rate = 0.008

    def __init__(self, head: EnhancedHead, width: int, dropout: float) -> None:
        super().__init__()
        size = head.settings.size
        with torch.random.fork_rng(devices=[]):
            self.states = nn.Linear(width, size)
            self.relations, self.tags = _table(head.relations, size), _table(head.tags, size)
            self.children_, self.markers = _table(head.relations, size), _table(head.markers, size)
            self.paths = _table(head.paths, 2 * size)
            self.distances = nn.Embedding.from_pretrained(torch.zeros(DISTANCES, 2 * size), False)
            self.hidden = nn.Linear(3 * size, 2 * size)
            output = nn.Linear(2 * size, len(head.templates))
        self.output = with_row_names(output, head.templates.rows)

    def forward(self, states: Tensor, layout: Layout) -> Tensors:
        return {"states": states.detach()}

    def follow_up(
        self,
        states: Tensor,
        parents: Tensor,
        relations: Tensor,
        tags: Tensor,
        markers: Tensor,
        words: Tensor,
        heads: Tensor,
        sources: Tensor,
        paths: Tensor,
    ) -> Tensor:
        """`[arcs, 1 + templates]`. Row 0 of the arrays of words, but for `states`, is the root."""
        read = self.states(states)
        read = torch.cat([read[:1] * 0, read])
        below = self.children_(relations) + self.markers(markers)
        below = group_sums(below, parents, parents.shape[0])
        vectors = read + self.relations(relations) + self.tags(tags) + below
        joined = torch.cat([vectors.index_select(0, one) for one in (words, heads, sources)], dim=1)
        place = self.paths(paths) + self.distances(distance_classes(words, heads))
        return self.output((self.hidden(joined) + place).relu())

    def loss(self, outputs: Tensors, targets: Tensors, layout: Layout) -> Tensor:
        query = {name: one for name, one in targets.items() if name != "right"}
        chances = self.follow_up(outputs["states"], **query).float().log_softmax(1)
        return -chances.where(targets["right"], -torch.inf).logsumexp(1).sum()


def _table(vocabulary: Vocabulary, size: int) -> nn.Embedding:
    table = with_row_names(nn.Embedding(len(vocabulary), size), vocabulary.rows)
    nn.init.normal_(table.weight, std=_SPREAD)
    return table
