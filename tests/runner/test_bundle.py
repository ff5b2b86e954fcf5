import json
import re
import shutil
import subprocess
import sys

import pytest

import satclass as sc
from satclass.runner import tuning


def run_check_script(directory, *arguments):
    """Run check.py without site packages, so that it has only the standard library."""
    command = [sys.executable, "-S", "-E", directory / "check.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def split_bundle(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "ROOT_CONFLICTS", 20)
        patch.setattr(tuning, "CUBE_CONFLICTS", 2000)
        record = sc.search("vcd<=2, tsmin>=4", 5, breaking=False)
        return sc.bundle(record, tmp_path_factory.mktemp("split"))


@pytest.fixture
def bundle_copy(split_bundle, tmp_path):
    """A copy without hashes, since whoever edits a bundle can recompute them."""
    shutil.copytree(split_bundle, tmp_path / "copy")
    (tmp_path / "copy/SHA256SUMS").write_text("")
    return tmp_path / "copy"


@pytest.mark.parametrize(
    "conditions, options, expected_text",
    [
        ("vcd<=2, tsmin>=3", {"points": 5}, "checker/"),
        ("vcd<=1, tsmin>=2", {"points": 4, "solver": "glucose"}, "formula.cnf states"),
        ("vcd<=1, tsmin>=2", {"points": 4, "solver": "cp-sat"}, "formula.cnf states"),
        ("vcd<=1", {"points": 3, "maximize": "concepts"}, "concepts>=5"),
        ("vcd>=2", {"points": 3, "all": True}, "no other isomorphism type"),
    ],
)
def test_bundle_accepts_each_record_type(conditions, options, expected_text, tmp_path, cli):
    record = sc.search(conditions, out=tmp_path / "results", **options)
    assert cli("bundle", record.path, "--out", "bundle").status == 0
    assert "ACCEPTED" in run_check_script(tmp_path / "bundle").stdout and sc.verify(
        tmp_path / "bundle"
    )
    assert expected_text in " ".join((tmp_path / "bundle/README.txt").read_text().split())
    assert cli("bundle", record.path, "--out", "bundle").status == 2


def test_bundle_accepts_split_refutation(split_bundle):
    assert run_check_script(split_bundle).stdout.count("refuted") > 1
    assert "stored proof accepted, in" in sc.verify(split_bundle)[0].detail


def truncate_proof(directory):
    proof = max(directory.glob("proofs/*"), key=lambda path: path.stat().st_size)
    proof.write_bytes(proof.read_bytes().partition(b"\n")[2])


def drop_leaf(directory):
    record = json.loads((directory / "record.json").read_text())
    record["refutation"]["tree"] = record["refutation"]["tree"].removesuffix(" 0")
    (directory / "record.json").write_text(json.dumps(record))
    leaves = (directory / "leaves.txt").read_text().splitlines()
    (directory / "leaves.txt").write_text("\n".join(leaves[:-1]))


def edit_formula(directory):
    formula = directory / "formula.cnf"
    formula.write_text(re.sub("(?m)^-", "", formula.read_text()))


def list_external_path(directory):
    (directory.parent / "outside").write_text("")
    empty_file_hash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    (directory / "SHA256SUMS").write_text(f"{empty_file_hash}  ../outside\n")


@pytest.mark.parametrize("corrupt", [truncate_proof, drop_leaf, edit_formula, list_external_path])
def test_corrupted_bundle_is_rejected(bundle_copy, corrupt):
    assert run_check_script(bundle_copy).returncode == 0
    corrupt(bundle_copy)
    assert (
        run_check_script(bundle_copy).stderr.startswith("REJECTED")
        and sc.verify(bundle_copy)[0].outcome == "failed"
    )


def test_verify_ignores_bundled_code_and_external_symlinks(bundle_copy, tmp_path):
    for script in bundle_copy.rglob("*.py"):
        script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "outside").write_text("neither a proof nor a record")
    (bundle_copy / "linked.json").symlink_to(tmp_path / "outside")
    proof = next(bundle_copy.glob("proofs/*"))
    proof.unlink()
    proof.symlink_to(tmp_path / "outside")
    (check_result,) = sc.verify(bundle_copy)
    assert "proved again" in check_result.detail and not (tmp_path / "ran").exists()


@pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")
def test_external_solver_refutes_formula_and_leaf(split_bundle):
    for text in (
        (split_bundle / "formula.cnf").read_text(),
        run_check_script(split_bundle, "1").stdout,
    ):
        result = subprocess.run(["cadical", "-q"], input=text, capture_output=True, text=True)
        assert "s UNSATISFIABLE" in result.stdout
