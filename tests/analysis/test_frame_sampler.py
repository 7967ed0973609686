"""The frames around an event in a large system, whose buffer is packed."""

from types import SimpleNamespace

import numpy as np
import pytest

from firedamp.analysis.events import Reaction
from firedamp.analysis.frame_sampler import FrameSampler


@pytest.mark.parametrize(("edge", "max_bytes"), [(200.0, 300), (5000.0, 600)])
def test_large_system_has_accurate_event_frames_and_a_small_buffer(edge, max_bytes):
    positions = np.random.default_rng(0).uniform(-edge / 2, edge / 2, (20_001, 3))
    sampler = FrameSampler(np.ones(len(positions), int), time_unit_fs=1.0)
    for time_fs in range(0, 1000, 10):
        positions[1] = positions[0] + [time_fs / 200, 0, 0]
        sampler.add_frame(time_fs, positions, edge * np.eye(3))
    event = SimpleNamespace(
        reaction=Reaction(("H2",), ("H", "H")),
        atoms=[0, 1],
        start_time_index=500,
        time_index=500,
        broken=((0, 1),),
        formed=(),
    )
    sampler.extract_event_frames([event])
    frames = sampler.event_frames["H2 => H + H"]
    assert frames.time_fs == list(range(-100, 101, 20))
    distances = np.linalg.norm(frames.positions[:, 1] - frames.positions[:, 0], axis=1)
    np.testing.assert_allclose(distances, (500 + np.array(frames.time_fs)) / 200, atol=0.01)
    assert sum(frame.values.nbytes for _, frame in sampler._buffer) < max_bytes * len(positions)
