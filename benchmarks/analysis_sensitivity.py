"""How the main reactions' counts depend on the frame interval and on the bond thresholds.

Give a run that saved a frame every 2 fs:

    firedamp burn --temperature 4000 --time 250ps --save-every 2fs --out RUN
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from firedamp.analysis.events import Event
from firedamp.analysis.trajectory_analysis import TrajectoryOptions, analyze_trajectory
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.io.trajectories import Trajectory
from firedamp.utils.progress import ignore_progress

FRAME_INTERVALS = 10, 20, 50, 100, 500  # fs


class StridedTrajectory(Trajectory):
    stride = 1

    def __iter__(self):
        return islice(super().__iter__(), 0, None, self.stride)


def detect_events(
    run_directory: Path,
    frame_interval: int = 2,
    distance_scale: float = 1.0,
    lifetime_scale: float = 1.0,
) -> list[Event]:
    trajectory = StridedTrajectory([run_directory])
    trajectory.stride = frame_interval // 2
    options = TrajectoryOptions(
        form_at=distance_scale * DEFAULT_CRITERIA.formation_ratio,
        break_at=distance_scale * DEFAULT_CRITERIA.breaking_ratio,
        lifetime_fs=lifetime_scale * DEFAULT_CRITERIA.lifetime,
        **dict.fromkeys(["timestep_fs", "frame_time_fs", "temperature", "ramp_to"]),
    )
    events = analyze_trajectory(
        trajectory, run_directory.name, options, 1, ignore_progress
    ).species_tracker.events
    return [event for event in events if not event.reaction.is_exchange]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run_directory = parser.parse_args().run
    events_by_setting = {
        f"{frame_interval} fs": detect_events(run_directory, frame_interval)
        for frame_interval in (2, *FRAME_INTERVALS)
    }
    events_by_setting |= {
        f"distances × {x}": detect_events(run_directory, distance_scale=x) for x in (0.95, 1.05)
    }
    events_by_setting |= {
        f"lifetime × {x}": detect_events(run_directory, lifetime_scale=x) for x in (0.95, 1.05)
    }
    counts = {
        name: Counter(event.reaction for event in events)
        for name, events in events_by_setting.items()
    }
    top_reactions = counts["2 fs"].most_common(10)
    reference_events = {(event.reaction, *event.atoms) for event in events_by_setting["2 fs"]}
    rows = {"": list(events_by_setting)}
    rows |= {str(reaction): [c[reaction] for c in counts.values()] for reaction, _ in top_reactions}
    rows["Largest change"] = [
        f"{max(abs(c[reaction] / count - 1) for reaction, count in top_reactions):.1%}"
        for c in counts.values()
    ]
    rows["Events not seen at 2 fs"] = [
        f"{sum((e.reaction, *e.atoms) not in reference_events for e in events) / len(events):.0%}"
        for events in events_by_setting.values()
    ]
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
