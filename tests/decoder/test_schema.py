"""The published JSON Schema, against stored records, new records and docs/records.md."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import satclass as sc
from satclass.encoder.config import ENCODINGS
from satclass.encoder.reductions import REDUCTIONS

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/record.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
AMPLIFIED = (sc.Construction.from_class(["100", "010", "001"]) ** 2).amplify(["111111"]).pad(20)

#: For each record type: the conditions, the options, and a key path that the record must have.
SEARCHES = {
    "witness": ("vcd>=2", {"points": 3}, "witness"),
    "proof": ("vcd<=1, rtd>=2", {"points": 4}, "refutation.breaking.petals"),
    "smallest": ("vcd<=2, tsmin>=4", {"points": 6}, "refutation.breaking.smallest"),
    "solver-only": ("vcd<=1, tsmin>=2", {"points": 3, "proof": False}, "refutation.tree"),
    "symmetry": ("vcd<=1, tsmin>=2", {"points": 3, "symmetry": "rotation"}, "scope"),
    "lazy-clauses": ("nctd>=2, concepts<=4", {"points": 3}, "refutation.cuts"),
    "optimum": ("vcd<=1", {"points": 3, "maximize": "concepts"}, "optimum"),
    "enumeration": ("vcd>=2", {"points": 2, "all": True, "contains": ["01"]}, "count"),
    "cover": ("tsmin>=1, cover-size<=1", {"points": 3}, "cover"),
    "any-points": ("vcd>=2, concepts<=3", {"points": "any"}, "refutation.points"),
    "construction": ("vcd<=4, tsmin>=7", {"points": "any"}, "construction.union"),
    "given": ("tsmin>=3", {"witness": AMPLIFIED}, "construction.pad.amplify"),
    "theorem": ("vcd<=7, tsmin>=13", {"points": "any"}, "construction.polynomial_blocks"),
    "timeout": ("vcd<=3, tsmin>=5", {"points": 8, "timeout": 0.01}, "notes.stop_reason"),
    "unknown": ("vcd<=1, tsmin>=2", {"points": "any", "timeout": 0.01}, "notes.stop_reason"),
}


def list_errors(data):
    return [f"{error.json_path}: {error.message[:200]}" for error in VALIDATOR.iter_errors(data)]


def iterate_objects(value):
    """Yield every JSON object within `value`."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from iterate_objects(item)


def get_nested_value(data, key_path):
    for key in filter(None, key_path.split(".")):
        data = data[key]
    return data


def test_schema_is_valid():
    Draft202012Validator.check_schema(SCHEMA)


def test_schema_lists_every_encoding_and_reduction():
    properties = SCHEMA["$defs"]["refutation"]["properties"]
    assert set(properties["encoding"]["enum"]) == set(ENCODINGS)
    assert set(properties["reductions"]["items"]["enum"]) == set(REDUCTIONS)


@pytest.mark.parametrize("pattern", ["results/**/*.json", "tests/stored/format1/records/*.json"])
def test_stored_records_match_schema(pattern):
    paths = list(ROOT.glob(pattern))
    assert paths
    for path in paths:
        assert not list_errors(json.loads(path.read_text())), path


@pytest.mark.parametrize("record_type", SEARCHES)
def test_new_record_matches_schema(record_type, tmp_path):
    conditions, options, key_path = SEARCHES[record_type]
    data = json.loads(sc.search(conditions, out=tmp_path, **options).path.read_text())
    assert get_nested_value(data, key_path) is not None
    assert not list_errors(data)


def test_group_search_and_experiment_records_match_schema(tmp_path):
    sc.hunt("vcd<=2, tsmin>=3", 5, out=tmp_path)
    sc.run(ROOT / "experiments/published.toml", tmp_path)
    records = [json.loads(path.read_text()) for path in tmp_path.glob("*.json")]
    assert {"automorphisms", "row"} <= {key for data in records for key in data["notes"]}
    assert not any(map(list_errors, records))


@pytest.mark.parametrize(
    "key_path", ["", "question", "method", "notes", "refutation", "refutation.breaking"]
)
def test_schema_rejects_unknown_key(key_path):
    data = sc.search("vcd<=1, tsmin>=2", 3).to_json()
    assert not list_errors(data)
    get_nested_value(data, key_path)["unknown_key"] = 0
    assert list_errors(data)


def test_schema_rejects_construction_in_format_1():
    data = sc.search("tsmin>=3", witness=AMPLIFIED).to_json()
    assert list_errors(data | {"format": 1})


def test_docs_name_every_schema_key():
    keys = {key for node in iterate_objects(SCHEMA) for key in node.get("properties", ())}
    documented_keys = set(re.findall(r"`([^`]+)`", (ROOT / "docs/records.md").read_text()))
    assert {"petals", "seconds_left", "polynomial_blocks"} <= keys <= documented_keys
