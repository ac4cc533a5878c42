"""A bag as a list of frames."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

from rgbdseg.geometry.frame import Frame
from rgbdseg.io.cameras import StatedCamera
from rgbdseg.io.frame_files import FrameFiles
from rgbdseg.io.layout.shots import Notes
from rgbdseg.io.ros.optics import Optics, find_optics
from rgbdseg.io.ros.playhead import Address
from rgbdseg.io.ros.stamps import pair_stamps, period_of
from rgbdseg.io.ros.storage import Bag
from rgbdseg.io.ros.survey import BagSurvey, Sighting, survey_of
from rgbdseg.io.ros.topics import RosOptions


@dataclass(frozen=True, kw_only=True)
class BagFrame(FrameFiles):
    """Two messages of the bag that `color` and `depth` name. `lost` frames came just before this one."""

    bag: Bag
    messages: tuple[Address, Address]
    optics: Optics
    lost: int

    @property
    def sources(self) -> list[Path]:
        return [*self.bag.files, *self.metadata]

    @property
    def images(self) -> tuple[object, ...]:
        return self.messages

    @property
    def image_name(self) -> str:
        return f"color/{self.name}.png"  # where `rgbdseg record` puts it

    @property
    def origin(self) -> str:
        return f"{self.messages[0].topic} with {self.messages[1].topic}"

    def read(self) -> Frame:
        try:
            color, depth = self.bag.fetch(*self.messages)
            scale = self.depth_scale or self.stated.depth_scale
            frame = self.optics.frame(
                color, depth, scale, self.calibration, name=self.name, timestamp=self.timestamp
            )
        except (TypeError, ValueError) as error:
            raise ValueError(f"{self.color}, frame {self.name}: {error}") from None
        return frame.with_pose(self.pose).with_scale(self.mm_per_pixel)


def list_bag(path: Path, given: FrameFiles, options: RosOptions, notes: Notes) -> list[FrameFiles]:
    """In the order of their stamps. `given` holds the caller's camera, depth unit and calibration."""
    if given.depth_format is not None:
        raise ValueError(f"{path} holds depth as distances: leave out the depth format")
    bag = Bag(path)
    try:
        survey = survey_of(bag, options)
        for fault, count in survey.faults.items():
            notes.warn(f"{count} messages are passed over: {fault}")
        return _frames(bag, survey, given, options, notes)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _frames(
    bag: Bag, survey: BagSurvey, given: FrameFiles, options: RosOptions, notes: Notes
) -> list[FrameFiles]:
    pairs = _paired(survey, notes, two_clocks=bag.is_by_librealsense)
    world = survey.transforms.world_of(pairs[0][0].channel.frame_id, options.world_frame)
    world = None if bag.is_by_librealsense else world  # its tree ends within the camera
    if given.calibration is not None:
        options = RosOptions(registered=True)  # by the calibration, so the bag need not say how
    shared = {field.name: getattr(given, field.name) for field in fields(given)}
    frames: list[FrameFiles] = []
    kept: dict[Optics, Optics] = {}
    for (color, depth), lost in zip(pairs, _losses([color.stamp for color, _ in pairs]), strict=True):
        time, infos = color.stamp, survey.infos_at(color.stamp)
        optics = find_optics(
            color.channel, depth.channel, time, infos, survey.transforms, options, given.camera
        )
        own: dict[str, Any] = {
            "name": f"{len(frames):06d}", "color": bag.path, "depth": bag.path, "timestamp": time,
            "stated": StatedCamera(optics.color, given.stated.depth_scale or survey.depth_unit),
            "pose": survey.transforms.find(color.channel.frame_id, world, time) if world else None,
        }  # fmt: skip
        messages = color.address, depth.address
        optics = kept.setdefault(optics, optics)
        frames.append(BagFrame(**shared | own, bag=bag, messages=messages, optics=optics, lost=lost))
    if world and (unposed := sum(frame.pose is None for frame in frames)):
        notes.warn(f"{unposed} of {len(frames)} frames have no pose, since /tf has none near their time")
    return frames


def _paired(survey: BagSurvey, notes: Notes, *, two_clocks: bool) -> list[tuple[Sighting, Sighting]]:
    """With `two_clocks`, stamps that never meet are no fault."""
    streams = [survey.color, survey.depth]
    if not all(streams):
        raise ValueError(next(iter(survey.faults), "its metadata counts messages that it does not hold"))
    stamps = [[image.stamp for image in images] for images in streams]
    if any(len(own) > 1 and len(set(own)) == 1 for own in stamps) or (
        two_clocks and not pair_stamps(stamps[0], stamps[1])
    ):
        notes.warn("the images have no stamps to pair by, so the times at which they were logged are used")
        streams = [[one._replace(stamp=one.address.logged * 1e-9) for one in images] for images in streams]
    colors, depths = (sorted(images, key=lambda image: image.stamp) for images in streams)
    partners = pair_stamps([image.stamp for image in colors], [image.stamp for image in depths])
    if not partners:
        raise ValueError(
            f"no images of {' and '.join(survey.topics)} were taken together: their stamps start "
            f"{abs(colors[0].stamp - depths[0].stamp):.3f} s apart, so check that one clock stamps both"
        )
    for topic, images in zip(survey.topics, streams, strict=True):
        if alone := len(images) - len(partners):
            notes.warn(
                f"{alone} of {len(images)} images on {topic} have no partner in time, and are left out"
            )
    return [(colors[index], depths[partner]) for index, partner in sorted(partners.items())]


def _losses(stamps: list[float]) -> list[int]:
    """How many frames are missing before each, at the usual rate."""
    period = period_of(stamps) or math.inf
    return [0, *(max(round((later - earlier) / period) - 1, 0) for earlier, later in pairwise(stamps))]
