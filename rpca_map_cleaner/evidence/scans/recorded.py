"""Map a finished recording: track it, close its loops, and only then gather the evidence."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...errors import InputError
from ...scan import Scan, frame_name
from ...tracking.alignment import Target, candidates
from ...tracking.following import follow
from ...tracking.notes import Note, Notes
from ...tracking.odometry import Odometry
from ...tracking.placing import Track
from ...tracking.planar import Planar
from ...tracking.recording import Recording
from ...tracking.reference import Reference
from ...tracking.sweep import Timed
from ...transforms import MissingLinkError, Transform
from .mapper import Mapper, Snapshot
from .settings import ScanSettings

BATCH = 8  # scans placed at once; most then have their transforms at the first try
STRAYS = 3  # scans in a frame that is never placed
PATIENCE = 10.0  # seconds for which a scan waits for its transforms; a recording is in no hurry


class Recorded(NamedTuple):
    """The evidence, where the leading lidar went, and what to tell the user."""

    snapshot: Snapshot
    track: Track
    notes: list[Note]
    moved: Planar | None = None  # takes the track's frame into the snapshot's, if they differ


def map_recording(
    messages: Iterable[Scan | Transform],
    settings: ScanSettings,
    lidar: str = "",
    target: Target | None = None,
) -> Recorded:
    """Return the evidence of all `messages`. The frame `lidar` leads, or else the first scan's.

    With a `target`, the scans are tracked against that map too, and the evidence is in its frame.
    """
    notes = Notes(math.inf)
    odometry = Odometry(PATIENCE, settings.odom_frame, settings.grid_frame, notes)
    recording = Recording(notes)
    odometry.lidar, scans, problems = lidar, 0, defaultdict[str, list[InputError]](list)

    def advance(*, flush: bool = False) -> None:
        for scan, reading in odometry.release(flush=flush):
            if isinstance(reading, InputError):
                problems[scan.frame][STRAYS:] = [reading]
            else:
                recording.add(reading)

    advanced_at = 0.0
    for message in messages:
        # TF forgets, so a batch must not wait for slow scans, or through a pause in them.
        if abs(message.stamp - advanced_at) > PATIENCE:
            advanced_at = message.stamp
            advance()
        if isinstance(message, Transform):
            odometry.add_transform(message)
            continue
        scans += 1
        try:
            message.check()
            message.check_returns()
        except InputError as error:
            problems[message.frame][STRAYS:] = [error]
        else:
            odometry.add_scan(message)
        if scans % BATCH == 0:
            advance()
    advance(flush=True)
    # A stray scan is left out, but a whole lidar is not.
    for frame, errors in problems.items():
        if frame not in recording.lidars and (len(errors) > STRAYS or not recording.lidars):
            raise errors[0]

    track, sweeps = recording.solve()
    if frame_name(settings.grid_frame) not in ("", track.frame):
        raise MissingLinkError(settings.grid_frame, odometry.lidar, "TF never reaches it")
    if track.placed < scans:
        notes.warn(f"{scans - track.placed} of {scans} scans could not be placed")
    snapshot = _mapped(sweeps(), settings, track.frame)
    if target is None:
        return Recorded(snapshot, track, notes.take())
    own = Reference(snapshot.source().grid)
    places = candidates(own, target)
    if target.guess:  # it holds for the start, and the rest may have slipped
        places += candidates(own, Target(target.known))
    moved, held = follow(target.known, sweeps, places, notes)
    return Recorded(_mapped(held, settings, track.frame), track, notes.take(), moved)


def _mapped(sweeps: Iterable[Timed], settings: ScanSettings, frame: str) -> Snapshot:
    mapper = Mapper(settings)
    for placed in sweeps:
        mapper.add(*placed)
    snapshot = mapper.snapshot(frame, 0.0)
    if snapshot is None:
        raise InputError(f"no return is within max_range, {settings.max_range:g} m")
    return snapshot
