import numpy as np

from firedamp.md.thread_tuner import ThreadTuner


def simulate_load(tuner, idle_cores, seconds):
    """Return the thread count over time. More threads than `idle_cores` are ten times slower."""
    thread_counts = []
    while seconds > 0:
        wall_seconds = 0.1 / tuner.threads if tuner.threads <= idle_cores else 1.0
        thread_counts += [tuner.threads] * round(wall_seconds * 160)
        tuner.record_timing(100, wall_seconds, wall_seconds * min(tuner.threads, idle_cores))
        seconds -= wall_seconds
    return np.array(thread_counts)


def test_thread_count_follows_the_idle_cores_down_and_up():
    tuner = ThreadTuner(8)
    assert (simulate_load(tuner, 8, 100) == 8).all()
    assert (simulate_load(tuner, 4, 200) == 4).mean() > 0.9
    assert (simulate_load(tuner, 1, 300) == 1).mean() > 0.8
    assert (simulate_load(tuner, 8, 100)[-100:] == 8).all()
