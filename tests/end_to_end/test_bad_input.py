"""Bad input gets one line with its cause, a failing exit, and nothing written or lost."""

from pathlib import Path

import pytest

FILES = {
    "a.csv": "id,name\n1,Orla Venn\n2,Wu Zhao\n",
    "b.csv": "id,name\n8,Orla Venn\n",
    "prices.csv": "id,price\n1,3.50\n",
    "gap.csv": "id,name\n1,Orla Venn\n,Wu Zhao\n",
    "ids.csv": "id\n1\n2\n",
    "unknown.csv": "left_id,right_id,label\n1,99,1\n",
    "torn.csv": "left_id,right_id,label\n1,8,1\n1,8,0\n",
    "maybe.csv": "left_id,right_id,label\n1,8,perhaps\n",
    "shared.csv": "left_id,right_id,label\n1,2,1\n",
    "broken.toml": "threshold = \n",
    "newer.toml": "version = 99\n",
    "model.barm": "not a model",
    "out.csv": "an earlier result",
}
LINK = "link a.csv b.csv -o out.csv"
FAULTS = {
    "link a.csv nowhere.csv -o out.csv": "nowhere.csv",
    "link a.csv prices.csv -o out.csv": "no filled columns in common; say which to compare with --match",
    "dedupe gap.csv -o out.csv": "gap.csv has no 'id' in row 2",
    "dedupe ids.csv -o out.csv": "no filled column to compare in ids.csv",
    "dedupe a.csv -o a.csv": "would replace",
    "dedupe a.csv -o ./sub/../a.csv": "would replace",
    "dedupe a.csv -o no/such/out.csv": "a folder that exists",
    "dedupe a.csv -o out.cvs": "did you mean 'csv'?",
    "dedupe a.csv gap.csv --ignore id --labels shared.csv -o out.csv": "write it as 'a.csv:1'",
    "block a.csv": "give -o or --save",
    f"{LINK} --save-model out.csv": "would replace",
    f"{LINK} --id di": "no column in a.csv named 'di'",
    f"{LINK} --id a --id b --id c": "3 times for 2 tables",
    f"{LINK} --ignore nmae": "did you mean 'name'?",
    f"{LINK} --match name=title": "no column to match named 'title'",
    f"{LINK} --threshold 50": "above 0 and up to 1",
    f"{LINK} --blocker topq": "did you mean 'topk'?",
    f"{LINK} --blocker topk:kk=3": "did you mean 'k'?",
    f"{LINK} --blocker topk:k=0": "'k' must be > 0",
    f"{LINK} --blocker topk:attributes=nam": "did you mean 'name'?",
    f"{LINK} --blocker feedback": "cannot serve here",
    f"{LINK} --preset papre": "did you mean 'paper'?",
    f"{LINK} --labels unknown.csv": "b.csv has no record with the id '99'",
    f"{LINK} --labels torn.csv": "'1' and '8' are labelled both ways",
    f"{LINK} --labels maybe.csv": "use 1, 0 or ?",
    f"{LINK} --labels a.csv": "no column in a.csv named 'label'",
    f"{LINK} --plan broken.toml": "not valid TOML",
    f"{LINK} --plan newer.toml": "upgrade",
    f"{LINK} --plan nowhere.toml": "cannot open nowhere.toml",
    f"{LINK} --model model.barm": "damaged or is not a BARM model",
}


@pytest.mark.parametrize(("command", "cause"), FAULTS.items())
def test_refusal(cli, command, cause):
    for name, text in FILES.items():
        Path(name).write_text(text)
    run = cli(*command.split())
    assert run.exit_code == 1
    assert len(run.stderr.splitlines()) == 1
    assert cause in run.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES
