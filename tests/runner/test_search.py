"""End-to-end searches, compared with brute force and published values."""

import inspect
import json
import logging
from itertools import product
from pathlib import Path

import brute
import pytest

import satclass as sc
from satclass.decoder.store import load_record
from satclass.encoder import config_selection
from satclass.model.question import Question, SolverOptions
from satclass.runner import tuning
from satclass.runner.portfolio import decide
from satclass.runner.request import OPTION_TYPES
from satclass.solvers.pysat_backend import Cadical

ROOT = Path(__file__).parents[2]
GROUPS = [(1, ""), (2, ""), (3, ""), (3, ""), (4, "rotation"), (3, "(1,-1)"), (4, "(1,2)(3,-4)")]

# Satisfiable questions that an unsound reduction would refute.
SATISFIABLE_QUESTIONS = [
    ("concepts==3", 3, "rotation"),
    ("vcd<=2, tsmin>=3", 5, "rotation"),
    ("concepts==3", 4, "rotation"),
    ("tsmin>=2, concepts<=4", 3, "rotation"),
    ("vcd>=2, tsmin<=1", 3, None),
    ("vcd<=0", 2, None),
    ("concepts>=4", 2, None),
    ("concepts==5", 3, "rotation"),
    ("vcd<=1, tdim>=3", 3, None),
    ("sdim>=2, tdim>=2, concepts<=3", 2, None),
    ("rtd>=2, tsmin<=1", 3, None),
    ("tdim>=4, concepts<=9, rtd>=3", 4, None),
    ("edim@ones<=0", 1, None),
    ("edim@10<=0", 2, None),
    ("concepts<=1, edim@zeros>=1", 1, None),
    ("ldim==1", 2, None),
]


@pytest.mark.parametrize("encoding", ["auto", "lattice", "orbits", "matrix"])
@pytest.mark.parametrize("conditions, points, symmetry", SATISFIABLE_QUESTIONS)
def test_satisfiable_question_is_not_refuted(conditions, points, symmetry, encoding):
    assert sc.search(conditions, points, symmetry=symmetry, encoding=encoding).status == "sat"


@pytest.mark.parametrize("points, symmetry", GROUPS)
@pytest.mark.parametrize("breaking", [True, False])
def test_paper_encoding_matches_brute_force(points, symmetry, breaking):
    for vcd, min_rtd in product(range(points + 1), range(points + 2)):
        question = Question.parse(f"vcd<={vcd}, rtd>={min_rtd}", points, symmetry)
        record = decide(question, SolverOptions("paper", breaking=breaking))
        assert record.status == brute.compute_status(question), question


@pytest.mark.parametrize("conditions, points", [("tsmin>=5", 3), ("concepts>=5", 2), ("vcd<0", 2)])
def test_impossible_bounds_are_unsat(conditions, points):
    record = sc.search(conditions, points)
    assert (record.status, record.evidence, record.scope) == ("unsat", "proof", None)


def test_point_range_stops_at_first_witness():
    record = sc.search("rtd>vcd", "1..6")
    assert record.points == 5 and record.measures["rtd"] > record.measures["vcd"]


def test_record_has_no_truth_value():
    with pytest.raises(TypeError, match="unknown"):
        bool(sc.search("vcd<=1", 2))


def test_long_drup_proof_is_replaced_by_lrat(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_DRUP_BYTES", 10)
    record = sc.search("vcd<=2, tsmin>=3", 4, solver="glucose")
    assert (record.refutation.solver, record.refutation.proof_format) == ("cadical", "lrat")


def test_figure_3(tmp_path):
    records = sc.run(ROOT / "experiments/figure3.toml", tmp_path)
    assert [record.evidence for record in records] == ["witness", *["proof"] * 5, "witness"]
    assert records[-1].measures["tsmin"] == 5
    assert sc.verify(tmp_path)


def test_unsat_under_a_symmetry_has_a_scope():
    record = sc.search("vcd<=1, tdim>=3", 3, symmetry="rotation")
    assert (record.status, record.scope) == ("unsat", "classes invariant under rotation")


@pytest.mark.parametrize(
    "star, threshold, based_edim, max_edim", [(2, 2, 5, 3), (2, 3, 8, 4), (3, 2, 8, 4)]
)
def test_max_eluder_dimension_matches_table(star, threshold, based_edim, max_edim):
    for base, expected in [("@zeros", based_edim), ("", max_edim)]:
        conditions = f"sdim{base}<={star}, tdim{base}<={threshold}"
        record = sc.search(conditions, 12, maximize=f"edim{base}")
        assert (record.optimum, record.refutation_evidence, record.scope) == (
            expected,
            "proof",
            None,
        )


@pytest.mark.parametrize("conditions", ["vcd>=2", "vcd>=4", "nctd>=2"])
def test_solver_call_is_at_most_10_frames_below_search(conditions, monkeypatch, tmp_path):
    """A forked child inherits its parent's stack, so the stack includes `search`."""
    solve, depths_path = Cadical.solve, tmp_path / "depths"

    def solve_and_log_depth(*arguments):
        code_objects = [frame.frame.f_code for frame in inspect.stack(0)]
        with depths_path.open("a") as stream:
            print(code_objects.index(sc.search.__code__), file=stream)
        return solve(*arguments)

    monkeypatch.setattr(Cadical, "solve", solve_and_log_depth)
    sc.search(conditions, 3)
    assert max(map(int, depths_path.read_text().split())) <= 10


@pytest.mark.parametrize(
    "conditions, points, options",
    [
        ("vcd<=2, tsmin>=3", 5, {}),
        ("vcd<=2, tsmin>=3", 4, {}),
        ("vcd<=2, tsmin>=3", 9, {}),
        ("nctd>=2, concepts<=4", 3, {}),
        ("vcd<=1", 4, {"maximize": "concepts"}),
        ("vcd<=1", 3, {"all": True}),
        ("vcd<=2, tsmin>=2", 5, {"solver": "cp-sat"}),
    ],
)
def test_record_is_independent_of_jobs(conditions, points, options, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_DIRECT_FIRST_LITERALS", 0)  # 9 points use the group search
    first, second = (sc.search(conditions, points, seed=3, jobs=jobs, **options) for jobs in (1, 2))
    assert first.settled and first == second


def test_search_keywords_match_toml_keys():
    keywords = set(inspect.signature(sc.search).parameters)
    assert keywords - {"out", "progress", "on_class"} == set(OPTION_TYPES)


def test_toml_keys_and_keywords_give_equal_records(tmp_path):
    options = {"points": 4, "symmetry": "rotation", "maximize": "concepts", "encoding": "lattice"}
    options |= {"solver": "glucose", "proof": False, "breaking": False, "seed": 5}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in options.items())
    (tmp_path / "question.toml").write_text('conditions = "vcd<=1"\n' + "".join(lines))
    assert sc.search(tmp_path / "question.toml") == sc.search("vcd<=1", **options)


@pytest.mark.parametrize(
    "function, extra_keywords", [(sc.encode, "format options"), (sc.run, "path out again progress")]
)
def test_encode_and_run_take_keywords_of_search(function, extra_keywords):
    assert set(inspect.signature(function).parameters) - set(OPTION_TYPES) == set(
        extra_keywords.split()
    )


def test_debug_log_reports_formula_size_and_solver_status(caplog):
    with caplog.at_level(logging.DEBUG, "satclass"):
        decide(Question.parse("vcd<=2, tsmin>=3", 4), SolverOptions())
    assert " variables, " in caplog.text and "root solver: unsat" in caplog.text
    assert "lrat lines" in caplog.text


def test_cover_survives_saving(tmp_path):
    record = sc.search("vcd>=1, tsmin>=1, cover-size<=2", 3, out=tmp_path)
    assert load_record(record.path).cover.rows == record.cover.rows and sc.verify(tmp_path)


def test_hunt_witnesses_survive_saving(tmp_path):
    groups_path = tmp_path / "groups.txt"
    groups_path.write_text("(1,2,3)\n(1,2)\n")
    result = sc.hunt("vcd<=1, concepts>=2", 3, groups=groups_path, all=True, out=tmp_path)
    assert len(result.witnesses) > 1
    assert [load_record(record.path).witness for record in result.records] == result.witnesses


def test_few_concepts_on_many_points():
    record = sc.search("concepts<=8, vcd<=2, sdim>=6", 30)
    assert (record.status, record.points) == ("sat", 30)


def test_lazy_bounds_agree_with_eager_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(config_selection.tuning, "MAX_EAGER_LITERALS", 0)
    record = sc.search("sdim@zeros<=2, tdim@zeros<=2", 9, maximize="edim@zeros", out=tmp_path)
    assert (record.optimum, record.evaluators) == (5, [])
    assert record.refutation.config.cuts
    assert sc.verify(tmp_path)
