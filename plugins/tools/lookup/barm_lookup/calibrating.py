"""How far to trust the priors, where there are no matches to learn from."""

import numpy as np
from attrs import evolve

from barm_core import Input, content_keys, log_odds

from .reference import Reference

_SAMPLE = 1000
_CONFUSED = 0.03  # the share of the reference's own records that may match another of them
# Log odds. The priors are for any pair that a blocker offers, and a record's best candidate is likelier than that.
_LEAST, _MOST = 1.0, 2.5


def calibrated(reference: Reference) -> Reference:
    """Raise all scores as far as the reference's own records, looked up in it, are still told apart."""
    model, given = reference.model, Input(reference.name, reference.records.whole).flat(reference.compared)
    shift = _LEAST
    if len(reference) > 1 and reference.compared:
        own = np.argsort(content_keys([given.text(reference.naming[0])]), kind="stable")[
            :: len(reference) // _SAMPLE + 1
        ]
        compared = reference.compare(given.frame[own], None)
        rows, rivals = compared.matching.positions.left, np.zeros(len(own))
        np.maximum.at(rivals, rows, model.score(compared.matching) * (compared.members != own[rows]))
        shift = float(np.clip(-np.quantile(log_odds(rivals), 1 - _CONFUSED), _LEAST, _MOST).round(1))
    return evolve(
        reference, model=evolve(model, plan=evolve(model.plan, base_log_odds=model.plan.base_log_odds + shift))
    )
