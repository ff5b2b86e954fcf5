"""Check stored constructions without the lemmas, by exhaustive search on their explicit matrices.

Usage: python -m experiments.verify_expanded DIRECTORY
"""

import json
import sys
from pathlib import Path

import satclass as sc
from satclass.errors import TooLarge


def verify_record(path: Path) -> bool:
    """Print each measured value beside the record's bounds; return whether all are within them."""
    record = json.loads(path.read_text())
    if not isinstance(record, dict) or not record.get("construction"):
        return True
    construction = sc.Construction(record["construction"])
    try:
        concepts = construction.expand()
    except TooLarge:
        print(f"{path}: skipped, too large to expand: {construction.summary()}")
        return True
    is_valid = True
    for name, (lower, upper) in record["bounds"].items():
        value = sc.measure(concepts, name).lower
        agrees = lower <= value and (upper is None or value <= upper)
        verdict = "agrees with" if agrees else "CONTRADICTS"
        print(f"{path}: {name} is {value}, which {verdict} [{lower}, {upper}]", flush=True)
        is_valid &= agrees
    return is_valid


def main(directory: str) -> int:
    results = [verify_record(path) for path in sorted(Path(directory).rglob("*.json"))]
    if not results:
        raise SystemExit(f"{directory} has no records")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
