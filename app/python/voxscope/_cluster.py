"""Dask does all the scheduling. A task is a recipe with a region or a case, and holds no voxels."""

import os
import sys
import threading
import warnings
from typing import Any

import numpy as np

from voxscope._engine import engine
from voxscope._sources import Remembering
from voxscope.errors import VoxscopeWarning

this_thread = threading.local()


def keep_to_workers_share() -> None:
    """Dask runs a task on each of a worker's threads, and needs half of the memory for their results."""
    if "distributed" not in sys.modules or hasattr(this_thread, "is_limited"):
        return
    try:
        worker = sys.modules["distributed"].get_worker()
    except ValueError:
        return
    engine.limit_this_thread((worker.memory_manager.memory_limit or 0) // (2 * worker.state.nthreads))
    this_thread.is_limited = True


def read_chunk(image: Any, key: Any) -> Any:
    keep_to_workers_share()
    return image[key]


def chunked(image: Any, chunks: Any) -> Any:
    import dask.array

    return dask.array.from_array(
        image,
        chunks,
        name=f"voxscope-{os.urandom(16).hex()}",
        asarray=False,
        fancy=False,
        getitem=read_chunk,
        meta=np.empty((0,) * image.ndim, image.dtype),
    )


class Plan(Remembering):
    """A batch's keywords, from which any process makes the same cases."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        self.keywords = keywords

    def prepared(self) -> Any:
        return self._once("prepared", lambda: engine.planned(self.keywords))


def run_case(plan: Plan, index: int) -> Any:
    keep_to_workers_share()
    # The client has given the plan's warnings already.
    with warnings.catch_warnings(action="ignore", category=VoxscopeWarning):
        prepared = plan.prepared()
    return prepared.run_case(index)


def spread(plan: Plan, client: Any) -> list[Any]:
    import dask
    from distributed import KilledWorker

    # As a key of its own it reaches each worker once, and unlike scattered data it outlives a worker.
    shared = client.compute(dask.delayed(plan, traverse=False, name=f"voxscope-plan-{os.urandom(16).hex()}"))
    futures = [client.submit(run_case, shared, index, pure=False) for index in range(plan.prepared().count)]
    endings = []
    try:
        for future in futures:
            try:
                endings.append(future.result())
            except KilledWorker:
                endings.append(
                    (engine.failed, 0.0, "every worker that took this case died; give them more memory", "")
                )
    finally:
        client.cancel(futures)
    return endings
