"""The oracle is a run on one machine: the cluster's files must hold its answer, cell for cell."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import barm_core as barm
import barm_dask
import barm_ids
from barm_core.flow import train as sampling
from barm_questions import Fingerprints


@pytest.fixture
def same_answer(cluster, saved, tmp_path):
    def same_answer(run, *frames, partition_rows=700, **options):
        options = {"blocker": "key"} | options
        folders = [saved(frame, f"table{number + 1}") for number, frame in enumerate(frames)]
        outcome = getattr(barm_dask, run)(
            *folders, output=tmp_path / "out", scheduler=cluster.client, partition_rows=partition_rows, **options
        )
        result = getattr(barm, run)(*frames, **options)
        assert_frame_equal(pl.read_parquet(tmp_path / "out"), result.pairs if run == "link" else result.entities)
        assert outcome.plan == result.plan
        return outcome, result

    return same_answer


def test_a_deduplication_that_learns_from_a_sample_and_feeds_back(same_answer, people, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_TRAINING_PAIRS", 3000)
    outcome, result = same_answer("dedupe", people, must_agree="city")
    assert outcome.partitions >= 3
    assert len(result.blocking) > len(barm.block(people, blocker="key")) > 3000
    assert (outcome.found, outcome.doubtful) == (result.entities["cluster"].max(), result.entities["review"].count())


@pytest.mark.parametrize("shared_counts", [0, 1000])
def test_a_link_with_margins_unmatched_rows_and_a_least_precision(same_answer, products, shared_counts, monkeypatch):
    monkeypatch.setattr("barm_dask.partition.SHARED_COUNTS", shared_counts)
    outcome, result = same_answer("link", *products, partition_rows=400, keep="all", min_precision=0.9999)
    assert any(step.margin for step in outcome.plan.comparisons)
    assert 0 < outcome.found == result.pairs["score"].count() < len(barm.link(*products, blocker="key").pairs)


def test_several_sources_with_labels_and_a_saved_model(same_answer, people):
    labels = {"left_id": [0, 1, 2, 2], "right_id": [1500, 900, 3, 901], "label": ["1", "1", "0", "?"]}
    model = barm.dedupe(people[::2], blocker="key").model
    sources = people[:800], people[:0], people[800:].with_columns(cluster=pl.lit("theirs"))
    _, result = same_answer("dedupe", *sources, partition_rows=1000, labels=labels, model=model)
    assert result.entities.filter(pl.col("id").is_in([0, 1500]))["barm_cluster"].n_unique() == 1


def test_labels_by_row_number_are_checked_against_their_fingerprints(same_answer, people):
    job = barm.Job.of(table := people.drop("id")[:900])
    labels = pl.DataFrame({"left_id": ["1"], "right_id": ["800"], "label": ["1"]})
    labels = Fingerprints(job.inputs, job.plan, linking=False).stamp(labels)
    _, result = same_answer("dedupe", table, partition_rows=500, labels=labels)
    assert result.entities["cluster"][799] == 1


def test_a_date_is_read_as_other_partitions_prove(same_answer, people):
    """Only the second partition shows that the day comes first, and only it has the same dates in ISO form."""
    day = pl.col("born").str.head(2).cast(int)
    unclear, clear = people.filter(day <= 12).head(200), people.filter(day > 12).head(100)
    again = unclear[:100].with_columns(pl.col("id") + 10_000, pl.col("born").str.to_date("%d/%m/%Y").cast(pl.String))
    _, result = same_answer("dedupe", pl.concat([unclear, clear, again]), partition_rows=200)
    assert result.table.counts.tolist().count(2) > 80


def test_tables_that_fit_in_one_partition_take_any_plugin(same_answer, products):
    outcome, _ = same_answer("link", *products, partition_rows=None, blocker=None)
    assert (outcome.partitions, outcome.plan.blockers[0].plugin) == (1, "topk")


@pytest.mark.parametrize(("partition_rows", "dropped"), [(700, []), (None, ["id"])])
def test_ids_last_as_on_one_machine(cluster, saved, tmp_path, people, partition_rows, dropped):
    people, output, changes = people.drop(dropped), tmp_path / "out", tmp_path / "changes.csv"
    output.mkdir()
    last = barm.dedupe(people[:-100], blocker="key").entities
    last.write_parquet(output / "barm-00000.parquet")
    how = {"output": output, "previous": output, "changes": changes, "partition_rows": partition_rows}
    outcome = barm_dask.dedupe(saved(people[100:], "today"), scheduler=cluster.client, blocker="key", **how)
    result, listed = barm_ids.dedupe(people[100:], previous=last, blocker="key")
    assert_frame_equal(pl.read_parquet(output), result.entities)
    assert_frame_equal(pl.read_csv(changes), listed)
    assert "kept their id" in str(outcome)


def test_rules_and_cells_with_several_values(same_answer, people):
    number = pl.col("id")
    email = pl.format("a{}@x.example; b{}@x.example", number, number // 2)
    table = people[:600].with_columns(
        ledger=pl.when(number % 50 < 2).then(pl.format("L{}", number % 100)), email=pl.when(number < 6).then(email)
    )
    rules = {"same": "ledger", "kind": {"city": "label"}, "synonyms": {"Road": "Way"}}
    _, result = same_answer("dedupe", table, partition_rows=250, **rules)
    assert result.entities.filter(ledger="L0")["cluster"].n_unique() == 1
