"""Which topics hold the colour, the depth and their cameras."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rgbdseg._base.sequences import shared_start
from rgbdseg.io.ros.images import DEPTH_ENCODINGS
from rgbdseg.io.words import COLOR_WORDS, DEPTH_WORDS, RECTIFIED_WORDS, words_of

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
_TRANSPORTS = ("/compressed", "/compressedDepth")
_INFRARED_WORDS = {"ir", "infra", "infrared"}
_DERIVED_WORDS = {
    "confidence", "disparity", "mask", "masks", "label", "labels", "ids", "segmentation", "semantic",
    "instance", "overlay", "debug", "normals", "thermal", "fisheye",
}  # fmt: skip
_ALIGNED_WORDS = {"aligned", "registered"}
# Topics that differ only in these words show the same view.
_FORM_WORDS = {"image", "raw", "mono", "throttled", *COLOR_WORDS, *RECTIFIED_WORDS}


@dataclass(frozen=True)
class RosOptions:
    """What to use in place of what is found.

    Attributes:
        color_topic, depth_topic: of type Image or CompressedImage.
        info_topic: the CameraInfo of the colour image.
        world_frame: the tf frame in which poses are given; by default, the root of the camera's tree.
        registered: the depth is aligned to the colour image already, whatever its frame_id says.
    """

    color_topic: str | None = None
    depth_topic: str | None = None
    info_topic: str | None = None
    world_frame: str | None = None
    registered: bool = False


def check_unused(options: Mapping[str, Any], source: object) -> None:
    """Raise if keywords of `RosOptions` were given for a source that has no topics."""
    if RosOptions(**options) != RosOptions():
        raise ValueError(f"{source} is no ROS bag: leave out the options for topics and tf frames")


def choose_images(encodings: Mapping[str, str], options: RosOptions) -> tuple[str, str]:
    """The colour and the depth topic, from all image topics. An encoding that is not known is ""."""
    depths = [topic for topic, encoding in encodings.items() if _is_depth(topic, encoding)]
    if options.depth_topic:
        depths = [find_topic(options.depth_topic, encodings, "image")]
    if options.color_topic:
        colors = [find_topic(options.color_topic, encodings, "image")]
        depths = [topic for topic in depths if topic not in colors]
    else:
        others = (topic for topic in encodings if topic not in depths)
        colors = _best(filter(_may_be_color, others), lambda topic: _colorfulness(topic, encodings[topic]))
    for found, what, option in ((colors, "colour", "color"), (depths, "depth", "depth")):
        if not found:
            cure = f"choose one with --{option}-topic from {_listed(encodings)}" if encodings else ""
            raise ValueError(f"no topic looks like {what}: {cure or 'there are no image topics'}")
    color = _only({one for depth in depths for one in _nearest(colors, depth)}, "colour", "color")
    return color, _only(_best(_nearest(depths, color), is_named_aligned), "depth", "depth")


def choose_info(image: str, frame_id: str, other_frame_id: str, infos: Mapping[str, str]) -> str:
    """The CameraInfo topic of an image topic, or "". `infos` gives their frames; the other is its pair's."""
    fitting = [topic for topic, stated in infos.items() if stated == frame_id or stated != other_frame_id]
    sibling = f"{_without_transport(image).rpartition('/')[0]}/camera_info"
    if sibling in fitting:
        return sibling
    same_frame = [topic for topic in fitting if infos[topic] == frame_id or "" in (infos[topic], frame_id)]
    return min(_nearest(same_frame, image), default="")


def find_topic(given: str, topics: Collection[str], kind: str) -> str:
    """The leading slash may be left out, and so may the ending that image_transport adds."""
    for ending in ("", *_TRANSPORTS):
        if (topic := f"/{given.strip('/')}{ending}") in topics:
            return topic
    cure = f"choose from {_listed(topics)}" if topics else "there is none"
    raise ValueError(f"{given} is no {kind} topic with messages: {cure}")


def is_named_aligned(topic: str) -> bool:
    """As in aligned_depth_to_color, depth_registered and depth_to_rgb."""
    words = words_of(topic)
    moved = _ALIGNED_WORDS.intersection(words) or ("to" in words and COLOR_WORDS.intersection(words))
    return bool(moved) and _INFRARED_WORDS.isdisjoint(words)


def _is_depth(topic: str, encoding: str) -> bool:
    words = words_of(topic)
    if not _DERIVED_WORDS.isdisjoint(words) or not _may_be_moved_depth(words):
        return False
    if encoding in DEPTH_ENCODINGS:
        return not DEPTH_WORDS.isdisjoint(words) or _INFRARED_WORDS.isdisjoint(words)
    return encoding in ("", "png", "tiff", "mono16") and not _may_be_color(topic)


def _may_be_moved_depth(words: list[str]) -> bool:
    """False for rgb_to_depth, which is colour."""
    return "to" not in words or not DEPTH_WORDS.isdisjoint(words[: words.index("to")])


def _may_be_color(topic: str) -> bool:
    """The last word for either decides, since a whole camera may be called depth_camera."""
    words = words_of(topic)
    if "to" in words:
        return DEPTH_WORDS.isdisjoint(words)
    telling = [word for word in words if word in COLOR_WORDS | DEPTH_WORDS]
    return not telling or telling[-1] in COLOR_WORDS or _names_only_the_camera(words)


def _names_only_the_camera(words: list[str]) -> bool:
    places = [place for place, word in enumerate(words) if word in DEPTH_WORDS]
    return all(words[place + 1 : place + 2] in (["camera"], ["cam"]) for place in places)


def _colorfulness(topic: str, encoding: str) -> tuple[bool, bool, bool]:
    words = words_of(topic)
    is_grey = encoding.startswith(("mono", "8uc1", *DEPTH_ENCODINGS))
    return _DERIVED_WORDS.isdisjoint(words), _INFRARED_WORDS.isdisjoint(words), not is_grey


def _only(topics: Collection[str], what: str, option: str) -> str:
    """Of several forms of one view, a rectified one and one that was not compressed come first."""
    if len({tuple(word for word in _words(topic) if word not in _FORM_WORDS) for topic in topics}) > 1:
        raise ValueError(f"several topics could be the {what}: give --{option}-topic, from {_listed(topics)}")
    return min(
        topics,
        key=lambda topic: (
            not {"mono", "throttled"}.isdisjoint(_words(topic)),
            RECTIFIED_WORDS.isdisjoint(_words(topic)),
            topic.endswith(_TRANSPORTS),
            topic,
        ),
    )


def _nearest(topics: Iterable[str], other: str) -> list[str]:
    return _best(topics, lambda topic: shared_start([tuple(_words(topic)), tuple(_words(other))]))


def _best(topics: Iterable[str], merit: Callable[[str], Any]) -> list[str]:
    merits = {topic: merit(topic) for topic in topics}
    return [topic for topic in merits if merits[topic] == max(merits.values())]


def _words(topic: str) -> list[str]:
    return words_of(_without_transport(topic))


def _without_transport(topic: str) -> str:
    return topic.rpartition("/")[0] if topic.endswith(_TRANSPORTS) else topic


def _listed(topics: Iterable[str]) -> str:
    return ", ".join(sorted(topics))
