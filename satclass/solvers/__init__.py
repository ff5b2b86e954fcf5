"""The back ends, behind one interface. A solver's library is imported only when it is opened."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

from satclass.errors import create_unknown_name_error

if TYPE_CHECKING:  # the help text reads BACKENDS, and must not wait for numpy
    from satclass.solvers.base import Solver


@dataclass(frozen=True)
class Backend:
    #: "module.Class" within this package.
    adapter: str
    #: The format of its proofs, or None if it emits none.
    proof_format: str | None = None
    #: Whether it accepts linear constraints natively.
    is_linear: bool = False
    #: Whether it supports a conflict budget.
    supports_budget: bool = True

    def open(self, seed: int = 0, proof_stream: BinaryIO | None = None) -> "Solver":
        module, name = self.adapter.split(".")
        return getattr(import_module(f"{__name__}.{module}"), name)(seed, proof_stream)


BACKENDS: dict[str, Backend] = {
    "cadical": Backend("pysat_backend.Cadical", proof_format="lrat"),
    "glucose": Backend("pysat_backend.Glucose", proof_format="drup"),
    "kissat": Backend("pysat_backend.Kissat"),
    "lingeling": Backend("pysat_backend.Lingeling", proof_format="drup", supports_budget=False),
    "cp-sat": Backend("cpsat_backend.CpSat", is_linear=True),
    "scip": Backend("mip_backend.Scip", is_linear=True, supports_budget=False),
    "highs": Backend("mip_backend.Highs", is_linear=True, supports_budget=False),
}


def get_backend(name: str) -> Backend:
    if name not in BACKENDS:
        raise create_unknown_name_error("solver", name, BACKENDS)
    return BACKENDS[name]
