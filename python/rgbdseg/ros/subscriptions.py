"""Finding a camera's topics in the ROS graph, and feeding them to an inbox."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from rgbdseg._base.errors import one_line
from rgbdseg.io.ros.topics import IMAGE_TYPES, INFO_TYPE, choose_images
from rgbdseg.io.ros.transforms import TRANSFORM_TYPES
from rgbdseg.ros.inbox import Inbox

_TF_TOPICS = ("/tf", "/tf_static")
_TF_QUEUE = 100


class Subscriptions:
    """Call `update` now and then, since a driver may start after the node.

    Attributes:
        images: the colour and the depth topic, once they are chosen.
        obstacle: why they are not.
    """

    def __init__(self, node: Any, inbox: Inbox) -> None:
        self._node, self._inbox = node, inbox
        self._subscribed: set[str] = set()
        self._offered: dict[str, str] = {}
        self.images: tuple[str, str] | None = None
        self.obstacle = "there are no image topics"

    def update(self) -> None:
        node, inbox = self._node, self._inbox
        own = f"{node.get_fully_qualified_name()}/"
        types = {
            topic: kinds[0]
            for topic, kinds in node.get_topic_names_and_types()
            if not topic.startswith(own) and node.count_publishers(topic)
        }
        for topic in types.keys() - self._subscribed:
            if types[topic] == INFO_TYPE:
                self._subscribe(topic, INFO_TYPE, partial(inbox.add_info, topic))
            elif topic in _TF_TOPICS and types[topic] in TRANSFORM_TYPES:
                add = partial(inbox.add_transforms, is_static=topic.endswith("_static"))
                self._subscribe(topic, types[topic], add, queue=_TF_QUEUE)
        offered = {topic: "" for topic, kind in types.items() if kind in IMAGE_TYPES}
        # Topics show up one by one, and the first to come need not be the best.
        is_settled, self._offered = offered == self._offered, offered
        if self.images is None and is_settled:
            try:
                self.images = choose_images(offered, inbox.options)
            except ValueError as error:
                self.obstacle = one_line(error)
                return
            for topic, is_depth in zip(self.images, (False, True), strict=True):
                self._subscribe(topic, types[topic], partial(inbox.add_image, topic, is_depth=is_depth))
            node.get_logger().info(f"reading {' and '.join(self.images)}")

    def _subscribe(self, topic: str, kind: str, add: Callable[[Any], None], queue: int | None = None) -> None:
        """With sensor QoS, which suits any publisher, unless the topic is latched."""
        qos = import_module("rclpy.qos")
        latched = qos.DurabilityPolicy.TRANSIENT_LOCAL
        offers = [one.qos_profile for one in self._node.get_publishers_info_by_topic(topic)]
        sensor = qos.qos_profile_sensor_data
        profile = qos.QoSProfile(depth=queue or sensor.depth, reliability=sensor.reliability)
        if kind not in IMAGE_TYPES and all(
            offer.durability == latched and offer.reliability == qos.ReliabilityPolicy.RELIABLE
            for offer in offers
        ):
            profile = qos.QoSProfile(depth=profile.depth, durability=latched)

        def receive(message: Any) -> None:
            try:
                add(message)
            except ValueError as error:
                self._node.get_logger().warning(f"{topic}: {one_line(error)}", throttle_duration_sec=10)

        package, _, name = kind.rpartition("/")
        self._subscribed.add(topic)
        self._node.create_subscription(
            getattr(import_module(package.replace("/", ".")), name), topic, receive, profile
        )
