"""Representations of an unknown class by Boolean variables."""

from satclass.encoder.representations.base import Representation
from satclass.encoder.representations.matrix import MatrixRepresentation
from satclass.encoder.representations.orbit import LatticeRepresentation, OrbitRepresentation

#: The representations with a variable for each orbit of concepts.
ORBIT_REPRESENTATIONS: dict[str, type[OrbitRepresentation]] = {
    "lattice": LatticeRepresentation,
    "orbits": OrbitRepresentation,
}

__all__ = [
    "ORBIT_REPRESENTATIONS",
    "LatticeRepresentation",
    "MatrixRepresentation",
    "OrbitRepresentation",
    "Representation",
]
