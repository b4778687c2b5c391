import pytest

import barm_core as barm


@pytest.fixture(scope="session")
def job_of():
    """A job on frames of `id` and `name`, under a plan that needs no planner."""

    def job_of(*frames, linking=None):
        nobody = barm.Step("nobody")
        plan = barm.Plan(
            attributes=(barm.Attribute("name"),),
            blockers=(nobody,),
            comparisons=(),
            record_matcher=nobody,
            trainer=nobody,
            clusterer=nobody,
            sources=(barm.SourcePlan({"name": ("name",)}, "id"),),
        )
        return barm.Job.of(*frames, linking=linking, plan=plan)

    return job_of
