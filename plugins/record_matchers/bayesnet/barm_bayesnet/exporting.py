"""The net as a pgmpy model, and through pgmpy as BIF."""

import re
from typing import Any
from urllib.parse import quote

import numpy as np

from .net import RESULT, Node


def to_pgmpy(nodes: list[Node]) -> Any:
    # Slow to import, and scoring never needs it.
    from pgmpy.factors.discrete import TabularCPD  # type: ignore[import-untyped]
    from pgmpy.models import DiscreteBayesianNetwork  # type: ignore[import-untyped]

    names = ["MATCH", *(_identifier(number, node.name) for number, node in enumerate(nodes[1:], 1))]
    states = [["no", "yes"], *([*(f"bin{n}" for n in range(len(node.cuts) + 1)), "missing"] for node in nodes[1:])]
    model = DiscreteBayesianNetwork()
    model.name = "barm"
    model.add_nodes_from(names)
    for child, node in enumerate(nodes):
        family = [child, *node.parents]
        model.add_edges_from([(names[parent], names[child]) for parent in node.parents])
        if child != RESULT:
            model.nodes[names[child]].update(column=node.name, cuts=node.cuts.tolist())
        gaps = np.full((*node.specifier.shape[:-1], 1), node.missing)
        table = np.moveaxis(np.concatenate([node.specifier * (1 - node.missing), gaps], axis=-1), -1, 0)
        table = table[tuple(slice(len(states[member])) for member in family)]  # the result is never missing
        cpd = TabularCPD(
            names[child],
            len(table),
            table.reshape(len(table), -1),
            evidence=[names[parent] for parent in node.parents],
            evidence_card=table.shape[1:],
            state_names={names[member]: states[member] for member in family},
        )
        model.add_cpds(cpd)
    model.check_model()
    return model


def to_bif(nodes: list[Node]) -> str:
    from pgmpy.readwrite import BIFWriter  # type: ignore[import-untyped]

    model = to_pgmpy(nodes)
    for properties in filter(None, model.nodes.values()):
        properties["column"] = quote(properties["column"], safe=" :+")  # BIF has no escapes of its own
    return str(BIFWriter(model))


def _identifier(number: int, name: str) -> str:
    """In capitals, because pgmpy's reader finds BIF's keywords even inside a name, as in `defaulted`."""
    return "_".join([f"S{number}", *re.findall("[A-Z0-9]+", name.upper())])[:60]
