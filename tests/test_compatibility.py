"""What release 0.1.0 stored or printed. The files under stored/format1 were written by it."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import satclass as sc
from satclass.decoder import store
from satclass.encoder.encode import encode_question
from satclass.encoder.tseitin import TseitinEncoder
from satclass.model import measure_registry
from satclass.runner import tuning

FORMAT_1 = Path(__file__).parent / "stored" / "format1"
RECORD_PATHS = [
    *store.list_record_paths(Path(__file__).parents[1] / "results"),
    *store.list_record_paths(FORMAT_1 / "records"),
]
JSON_KEYS = json.loads((FORMAT_1 / "json_keys.json").read_text())


@pytest.mark.parametrize("path", RECORD_PATHS, ids=lambda path: path.stem)
def test_stored_record_keeps_its_keys_and_hashes(path):
    stored_data, record = json.loads(path.read_text()), store.load_record(path)
    current_data = record.to_json()
    if stored_data["refutation"] and stored_data["refutation"]["breaking"]:
        stored_data["refutation"]["breaking"].setdefault("petals", [])
    if stored_data["format"] == 1 and stored_data["refutation"] and record.question.filters:
        stored_data["refutation"]["encodes_filters"] = True
    for key in stored_data.keys() - {"format", "satclass"}:
        assert current_data[key] == stored_data[key], key
    if record.refutation:
        encoding = encode_question(record.encoded_question, record.refutation.config)
        formula_hash = TseitinEncoder(encoding.circuit).encode_new_clauses().finalize().digest
        assert (
            record.refutation.proof_format is None or formula_hash == record.refutation.formula_hash
        )


def test_format_1_records_and_bundle_verify():
    with measure_registry.register_temporarily({}):
        sc.register_measure("rows", len, monotone=True, invariant=True)
        assert sc.verify(FORMAT_1 / "records", FORMAT_1 / "bundle")


def test_format_1_checkpoints_resume(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1 / "checkpoints", tmp_path / "proofs")
    assert "vcd<=2, tsmin>=3 | 5" in sc.hunted(tmp_path)
    assert sc.hunt("vcd<=2, tsmin>=3", 5, out=tmp_path, timeout=1e-6).status == "sat"
    monkeypatch.setattr(tuning, "ROOT_CONFLICTS", 10**6)
    monkeypatch.setattr(tuning, "CUBE_CONFLICTS", 10**6)
    record = sc.search("vcd<=2, tsmin>=4", 7, out=tmp_path)
    assert record.status == "unsat" and len(record.refutation.list_cubes()) > 1


def list_key_paths(data, prefix=""):
    if isinstance(data, list):
        return {path for item in data for path in list_key_paths(item, prefix)}
    items = data.items() if isinstance(data, dict) else ()
    return {
        path
        for key, value in items
        for path in (prefix + key, *list_key_paths(value, f"{prefix}{key}."))
    }


@pytest.mark.parametrize("command", JSON_KEYS)
def test_json_output_keeps_its_keys(cli, command):
    sc.write_class(sc.families.warmuth(), "w.txt")
    sc.write_class(sc.families.relu(1, 2), "r.csv")
    Path("e.toml").write_text('[[question]]\nconditions = "vcd>=1"\npoints = 2\n')
    sc.search("vcd>=1", 1, out="results")
    output = json.loads(cli(*shlex.split(command), "--json").out)
    assert set(JSON_KEYS[command].split(", ")) <= list_key_paths(output)
