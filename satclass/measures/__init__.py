"""Measuring a given class. See docs/measures.md."""

from satclass.measures.api import describe_measurement, measure
from satclass.measures.evaluation import evaluate, find_witness_points, reaches
from satclass.measures.measurement import Measurement
from satclass.measures.tuning import QUICK_CHECK_STEPS

__all__ = [
    "QUICK_CHECK_STEPS",
    "Measurement",
    "describe_measurement",
    "evaluate",
    "find_witness_points",
    "measure",
    "reaches",
]
