"""Dominators: the users whom every path to an adopter passes."""

import numpy as np

from wellworn.agents.engine.compiling import lean

ROOT = 0  # stands for the seeds and the past; adopters are numbered from 1, in order


@lean
def raise_to_dominators(parents: np.ndarray, arcs: np.ndarray) -> None:
    """Turn a spanning tree into the dominator tree (Cooper, Harvey and Kennedy's iteration).

    A user's dominator lies above both their parent and anyone else who sends to them, so each arc
    may raise a parent to that common ancestor. Parents have lower numbers, which makes it easy
    to find. When no arc raises any, every parent is a dominator.
    """
    raised = True
    while raised:
        raised = False
        for index in range(len(arcs)):
            other, user = arcs[index, 0], arcs[index, 1]
            parent = parents[user]
            while parent != other and parent != ROOT:
                if other > parent:
                    other = parents[other]
                else:
                    parent, raised = parents[parent], True
            parents[user] = parent
