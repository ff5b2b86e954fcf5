"""Each mask kernel against the checker's definition."""

from random import Random

import numpy as np
import pytest

from satclass import checker
from satclass.measures.api import parse_name
from satclass.model.measure_registry import MEASURE_SPECS, PROPERTY_SPECS
from satclass.runner.census.batch import MASK_KERNELS, decode_mask, encode_mask, evaluate_masks

SPECS = MEASURE_SPECS | PROPERTY_SPECS


def list_sample_masks(point_count, max_size):
    if point_count <= 3:
        return range(1, 2**2**point_count)
    random, codes = Random(point_count), range(2**point_count)
    samples = [
        random.sample(codes, random.randint(1, min(max_size, len(codes)))) for _ in range(12)
    ]
    # Random classes have few edges and no structure. The last code is the sign bit on 6 points.
    ball = [code for code in codes if code.bit_count() <= 1]
    samples += [ball, [codes[-1] ^ code for code in ball], codes[-8:], [0, 1, 3, 7, codes[-1]]]
    return list(map(encode_mask, samples))


def list_variants(name, point_count):
    if SPECS[name].takes_size:
        return [f"{name}-{size}" for size in (0, 1, 3, 7)]
    bases = ["zeros", "ones", "011010"[:point_count]] * getattr(SPECS[name], "takes_base", False)
    return [name, *(f"{name}@{base}" for base in bases)]


@pytest.mark.parametrize("name", MASK_KERNELS)
def test_kernel_matches_checker(name):
    for point_count in range(1, 7):
        # The checker's search for no-clash teaching sets is exponential in the concept count.
        masks = np.array(
            list_sample_masks(point_count, 12 if name.endswith(("nctd", "tdim")) else 40), np.int64
        )
        classes = [decode_mask(mask, point_count).rows for mask in masks]
        for variant in list_variants(name, point_count):
            expected = [checker.compute_value(variant, rows) for rows in classes]
            assert evaluate_masks(parse_name(variant), masks, point_count).tolist() == expected


@pytest.mark.parametrize("point_count", range(1, 7))
def test_nctd_of_full_cube(point_count):
    masks = np.array([encode_mask(range(2**point_count))])
    assert evaluate_masks(parse_name("nctd"), masks, point_count)[0] == (point_count + 1) // 2


def test_measure_without_kernel_uses_its_algorithm():
    assert "rank" not in MASK_KERNELS
    masks = np.array([encode_mask([0b011, 0b101, 0b110]), encode_mask([0, 0b111])])
    assert evaluate_masks(parse_name("rank"), masks, 3).tolist() == [3, 1]
