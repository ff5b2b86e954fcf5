import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import satclass as sc
from satclass.decoder import store
from satclass.decoder.refutation import ProgressEstimate
from satclass.encoder.config import EncodingConfig
from satclass.encoder.encode import encode_question
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model.question import Question, SolverOptions

RESULTS = Path(__file__).parents[2] / "results"


@pytest.fixture
def witness_record(tmp_path):
    return sc.search("vcd<=2, tsmin>=3", 5, out=tmp_path)


@pytest.fixture
def refuted_record(tmp_path):
    return sc.search("vcd<=2, rtd>=3", 4, out=tmp_path)


def verify_after_edit(record, edit):
    data = json.loads(record.path.read_text())
    edit(data)
    record.path.write_text(json.dumps(data))
    return sc.verify(record.path)[0].outcome


def replace_question(data, conditions, points, **options):
    """Replace the question and its hash."""
    question = Question.parse(conditions, points, **options)
    data.update(question=question.to_json(), question_hash=question.digest, points=points)


def test_records_round_trip(witness_record, refuted_record):
    for record in (witness_record, refuted_record):
        assert store.load_record(record.path) == record
        assert sc.verify(record.path)
    assert sc.read_class(witness_record.path.with_suffix(".txt")) == witness_record.witness


def test_every_stored_result_opens():
    records = [store.load_record(path) for path in store.list_record_paths(RESULTS)]
    witnesses = [record.witness for record in records]
    assert sc.families.c0() in witnesses and sc.families.warmuth() in witnesses
    assert sc.verify(RESULTS / "published")


def test_config_without_petals_keeps_formula_hash():
    record = store.load_record(Path(__file__).parents[1] / "stored" / "without-petals.json")
    formula = encode_question(record.question, record.refutation.config).circuit
    assert (
        TseitinEncoder(formula).encode_new_clauses().finalize().digest
        == record.refutation.formula_hash
    )
    assert sc.verify(record.path)


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data["witness"].pop(),
        lambda data: data["witness"].append(data["witness"][0]),
        lambda data: data["measures"].update(vcd=1),
        lambda data: data["question"].update(conditions=["vcd<=2"]),
        lambda data: replace_question(data, "vcd<=1, tsmin>=3", 5),
        lambda data: replace_question(data, "vcd<=2, tsmin>=3", 5, symmetry="(1,2)"),
        lambda data: data.update(status="unsat"),
        lambda data: data.update(status="unsat", evidence="proof", witness=None, measures={}),
        lambda data: data.pop("method"),
    ],
)
def test_verify_rejects_edited_witness_record(witness_record, edit):
    assert verify_after_edit(witness_record, edit) == "failed"


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data.update(status="sat"),
        lambda data: data["question"].update(points=5),
        lambda data: replace_question(data, "vcd<=2, rtd>=2", 4),
        lambda data: replace_question(data, "vcd<=2, rtd>=3", 4, contains=["0001"]),
        lambda data: data["refutation"].update(reductions=["wishful"]),
        lambda data: data["refutation"].update(formula="../../x"),
        lambda data: data.update(scope="classes invariant under rotation"),
    ],
)
def test_verify_rejects_edited_refutation(refuted_record, edit):
    assert verify_after_edit(refuted_record, edit) == "failed"


def test_verify_rejects_corrupted_proof_and_regenerates_missing_proof(refuted_record, tmp_path):
    (proof,) = (tmp_path / "proofs").iterdir()
    assert "stored proof" in sc.verify(tmp_path)[0].detail
    proof.write_bytes(proof.read_bytes()[:200])
    assert sc.verify(tmp_path)[0].outcome == "failed"
    shutil.rmtree(proof.parent)
    assert "proved again" in sc.verify(tmp_path)[0].detail


def test_verify_timeout_exits_3(refuted_record, cli):
    refutation = replace(refuted_record.refutation, config=EncodingConfig("lattice"))
    claim = replace(
        refuted_record, question=Question.parse("vcd<=3, tsmin>=5", 9), refutation=refutation
    )
    result = cli("verify", store.save_record(claim, Path("hard")).path, "--timeout", 0.3)
    assert result.status == 3 and "not checked" in result.out


def test_saving_never_replaces_a_different_record(witness_record, tmp_path):
    assert (
        store.save_record(replace(witness_record, seconds=9), tmp_path).path == witness_record.path
    )
    other = store.save_record(
        replace(witness_record, witness=sc.ConceptClass(witness_record.witness.rows[::2])), tmp_path
    )
    unknown = store.save_record(replace(witness_record, witness=None, measures={}), tmp_path)
    assert len({witness_record.path, other.path, unknown.path}) == 3
    assert store.load_record(witness_record.path) == witness_record


def test_settled_record_replaces_unknown_record(witness_record, tmp_path):
    unknown = store.save_record(
        replace(witness_record, witness=None, measures={}), tmp_path / "more"
    )
    assert store.save_record(witness_record, tmp_path / "more").path == unknown.path
    assert store.load_record(unknown.path).status == "sat"


def test_unsettled_record_keeps_longest_estimate(tmp_path):
    def save_and_get_seconds(seconds_spent):
        notes = (
            {"estimate": ProgressEstimate(1, 2, seconds_spent, 9.0, True).to_json()}
            if seconds_spent
            else {}
        )
        record = sc.Record(Question.parse("vcd<=3, tsmin>=6", 10), SolverOptions(), notes=notes)
        return store.load_record(store.save_record(record, tmp_path).path).estimate.seconds_spent

    assert list(map(save_and_get_seconds, [50, 0, 5, 60])) == [50, 50, 50, 60]
    assert len(list(tmp_path.glob("*.json"))) == 1
