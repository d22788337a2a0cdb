import os
from pathlib import Path

import dask.array
import h5py
import numpy as np
import pytest
import zarr
from conftest import command, noise
from distributed import Client, LocalCluster, WorkerPlugin

import voxscope as vs

WORKER_MEMORY = 400 << 20
TURNED = vs.Image(np.zeros((20, 30, 40)), direction=[[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": WORKER_MEMORY}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.mark.parametrize(
    "keywords", [{"spacing": 0.7, "method": "bspline"}, {"spacing": 2.3}, {"like": TURNED}]
)
def test_chunks_of_any_source_equal_the_whole(tmp_path, keywords):
    array = noise(20, 30, 40)
    whole = np.asarray(vs.Image(array, direction=np.eye(3)).resample(**keywords).normalize())
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["a"] = array
        for source in (
            array,
            zarr.array(array, chunks=(9, 9, 9)),
            file["a"],
            dask.array.from_array(array, 11),
        ):
            chunks = vs.Image(source, direction=np.eye(3)).resample(**keywords).normalize().to_dask(chunks=17)
            assert chunks.compute(scheduler="threads").tobytes() == whole.tobytes()


def test_a_volume_larger_than_the_workers_goes_from_zarr_to_zarr(client, tmp_path):
    # A ramp along z, which linear interpolation gives back exactly.
    shape = (1024, 512, 512)
    stored = zarr.create_array(tmp_path / "in.zarr", shape=shape, chunks=(32, 256, 256), dtype="f4")
    for z in range(0, shape[0], 32):
        stored[z : z + 32] = np.broadcast_to(
            np.arange(z, z + 32, dtype="f4")[:, None, None], (32, *shape[1:])
        )
    assert stored.nbytes > 2 * WORKER_MEMORY
    halved = vs.Image(stored, kind="image").resample(spacing=2, antialias=False)
    halved.to_dask(chunks=(16, 256, 256)).to_zarr(tmp_path / "out.zarr")
    result = zarr.open_array(tmp_path / "out.zarr")
    assert (result[:] == (2 * np.arange(512) + 0.5)[:, None, None]).all()


def test_a_batch_finishes_although_a_worker_is_killed(client, study):
    class DieOnce(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if "run_case" in str(key) and finish == "memory":
                try:
                    os.mkdir(study / "killed")
                except FileExistsError:
                    return
                os.kill(os.getpid(), 9)

    client.register_plugin(DieOnce(), name="die-once")
    rows = vs.batch("prepare.json", "cases.csv", "spread", client=client)
    client.unregister_worker_plugin("die-once")
    assert Path("killed").exists()
    assert len(rows) == 12 and not any(row.status == "failed" for row in rows)
    command("batch", "prepare.json", "--cases", "cases.csv", "--out-dir", "here")
    files = [file.relative_to("here") for file in Path("here").glob("[!.]*/*")] + [Path("stats.csv")]
    assert len(files) == 13
    assert all(("here" / file).read_bytes() == ("spread" / file).read_bytes() for file in files)


def test_a_batch_here_goes_on_after_a_bad_file_and_skips_what_is_done(study):
    Path("bad.nii.gz").write_text("no image")
    for first in ("done", "skipped"):
        with pytest.warns(vs.VoxscopeWarning, match="bad.nii.gz"):
            rows = vs.batch("prepare.json", ["ct.nii.gz", "bad.nii.gz"], "out", extension="nrrd")
        assert {Path(row.output).name: row.status for row in rows} == {"ct.nrrd": first, "bad.nrrd": "failed"}
