"""Times PyTorch and NumPy on the cases of bench/operator_bench.cpp, under the same names."""

import argparse
import os
import re
import timeit

import numpy as np
import torch
from torch.nn import functional


def cases():
    small, large = torch.rand(1, 1, 192, 192, 192), torch.rand(1, 1, 384, 384, 384)
    ct, target = torch.rand(1, 1, 120, 512, 512), torch.rand(1, 1, 120, 512, 512)
    picture = torch.rand(1, 1, 2048, 2048)
    volume, array = ct[0, 0], ct[0, 0].numpy()
    sizes, pooled, middle = (large.shape[2:], small.shape), (48, 200, 200), array.size // 2
    resize, aten = functional.interpolate, torch.ops.aten
    return {
        "trilinear_192_to_384/pytorch": lambda: resize(small, 384, mode="trilinear"),
        "trilinear_ct/pytorch": lambda: resize(ct, (300, 359, 359), mode="trilinear"),
        "nearest_192_to_384/pytorch": lambda: resize(small, 384, mode="nearest"),
        "trilinear_backward/pytorch": lambda: aten.upsample_trilinear3d_backward(large, *sizes, False),
        "nearest_backward/pytorch": lambda: aten.upsample_nearest3d_backward(large, *sizes),
        "average_pool/pytorch": lambda: functional.adaptive_avg_pool3d(ct, pooled),
        "max_pool/pytorch": lambda: functional.adaptive_max_pool3d(ct, pooled, return_indices=True),
        "variance_all/pytorch": volume.var,
        "variance_all/numpy": array.var,
        "variance_d/pytorch": lambda: volume.var(0),
        "variance_d/numpy": lambda: array.var(0),
        "variance_w/pytorch": lambda: volume.var(2),
        "variance_w/numpy": lambda: array.var(2),
        "median_all/pytorch": lambda: volume.flatten().kthvalue(middle),
        "median_all/numpy": lambda: np.median(array),
        "median_all/numpy_partition": lambda: np.partition(array, middle - 1, axis=None),
        "median_d/pytorch": lambda: volume.kthvalue(60, 0),
        "median_d/numpy": lambda: np.median(array, 0),
        "median_d/numpy_partition": lambda: np.partition(array, 59, axis=0),
        "kl_div_sum/pytorch": lambda: functional.kl_div(ct, target, reduction="sum"),
        "bilinear_2048_to_6000/pytorch": lambda: resize(picture, 6000, mode="bilinear"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    pattern = parser.parse_args().pattern
    torch.manual_seed(1)
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    print(f"{torch.get_num_threads()} threads, PyTorch {torch.__version__}, NumPy {np.__version__}; best ms")
    for name, work in cases().items():
        if re.search(pattern, name):
            print(f"op/{name:32}{1000 * min(timeit.repeat(work, repeat=5, number=1)):8.1f}", flush=True)


if __name__ == "__main__":
    main()
