"""What the Python benchmarks share. They run from the project's root, with peers on one thread."""

import subprocess
import tempfile
import time

import numpy as np


def time_ours(columns, job, **options):
    """Seconds that a job takes through the C API. `columns` maps names to numeric arrays."""
    with tempfile.NamedTemporaryFile() as file:
        for name in columns:
            file.write(np.asarray(columns[name], dtype=np.float64).tobytes())
        file.flush()
        settings = [
            f"{name}={','.join(map(str, value)) if isinstance(value, list) else value}"
            for name, value in options.items()
        ]
        words = ["build/bin/bench_job", file.name, ",".join(columns), job, *settings]
        return float(subprocess.check_output(words, text=True).split()[0])


def time_peer(call, runs=3, budget=3.0):
    """The least seconds of up to `runs` calls, stopping once `budget` seconds have gone."""
    times = []
    while len(times) < runs and sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def show_time(seconds):
    for unit, scale in (("s", 1), ("ms", 1e3), ("us", 1e6)):
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def report(job, size, ours, peer, peer_name, target):
    times = f"{show_time(ours)} | {show_time(peer)} ({peer_name})"
    print(f"{job} | {size} | {times} | {peer / ours:.3g}x | {target}", flush=True)
