"""The node: messages arrive on one thread, and the newest frame is segmented on another."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any

from rgbdseg._base.errors import one_line
from rgbdseg.geometry.frame import Frame
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.ros import messages
from rgbdseg.ros.inbox import Inbox
from rgbdseg.ros.subscriptions import Subscriptions

_DISCOVERY_SECONDS, _POLL_SECONDS = 0.5, 0.1
_PATIENCE_SECONDS = 5.0  # before the log says why nothing is published, and between two such lines


class Outputs:
    """The publishers. They are reliable, which suits any subscriber, and keep only the last message."""

    def __init__(self, node: Any, cup_diameter: float) -> None:
        self._sensor, self._geometry = _require("sensor_msgs.msg"), _require("geometry_msgs.msg")
        self._cup_diameter = cup_diameter
        self._ids = node.create_publisher(self._sensor.Image, "~/ids", 1)
        self._cloud = node.create_publisher(self._sensor.PointCloud2, "~/cloud", 1)
        self._poses = node.create_publisher(self._geometry.PoseArray, "~/picks", 1)
        self._points = node.create_publisher(self._sensor.PointCloud2, "~/pick_points", 1)

    def publish(self, header: Any, result: Segmentation) -> None:
        """What takes time is made only if someone listens."""
        self._ids.publish(messages.id_image(self._sensor, header, result))
        if self._poses.get_subscription_count() or self._points.get_subscription_count():
            picks = result.picks(cup_diameter=self._cup_diameter)
            self._poses.publish(messages.pick_poses(self._geometry, header, picks))
            self._points.publish(messages.pick_points(self._sensor, header, picks))
        if self._cloud.get_subscription_count():
            self._cloud.publish(messages.labelled_cloud(self._sensor, header, result))


def run_node(
    inbox: Inbox, process: Callable[[Frame], Segmentation], cup_diameter: float, ros_args: Sequence[str]
) -> int:
    """Runs until Ctrl-C, and returns how many frames it published."""
    rclpy, published = _require("rclpy"), 0
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            signals = _require("rclpy.signals").SignalHandlerOptions.NO
            rclpy.init(args=["--ros-args", *ros_args], signal_handler_options=signals)
            stack.callback(rclpy.try_shutdown)
            node = rclpy.create_node("rgbdseg")
        except RuntimeError as error:
            raise OSError(f"the node cannot start ({error}): check what follows --ros-args") from None
        stack.callback(node.destroy_node)
        outputs, topics, log = Outputs(node, cup_diameter), Subscriptions(node, inbox), node.get_logger()
        stop, faults = threading.Event(), list[Exception]()
        listener = threading.Thread(
            target=_listen, args=(node, topics, stop, faults), name="ros", daemon=True
        )
        listener.start()
        stack.callback(listener.join)
        stack.callback(stop.set)
        heard = time.monotonic()
        while not faults:
            try:
                if taken := inbox.take(_POLL_SECONDS):
                    outputs.publish(taken[0], process(taken[1]))
                    published, heard = published + 1, time.monotonic()
            except (TypeError, ValueError) as error:  # the next frame may be better
                log.warning(f"a frame is skipped: {one_line(error)}", throttle_duration_sec=_PATIENCE_SECONDS)
                heard = time.monotonic()
            if time.monotonic() - heard > _PATIENCE_SECONDS:
                log.warning(f"waiting: {inbox.why_idle() if topics.images else topics.obstacle}")
                heard = time.monotonic()
        raise OSError(f"the node cannot listen: {one_line(faults[0])}") from faults[0]
    return published


def _listen(node: Any, topics: Subscriptions, stop: threading.Event, faults: list[Exception]) -> None:
    executor, due = _require("rclpy.executors").SingleThreadedExecutor(), 0.0
    executor.add_node(node)
    try:
        while not stop.is_set():
            if time.monotonic() >= due:  # not a ROS timer, which stands still with a simulation's clock
                topics.update()
                due = time.monotonic() + _DISCOVERY_SECONDS
            executor.spin_once(_POLL_SECONDS)
    except Exception as error:
        faults.append(error)
    finally:
        executor.shutdown()


def _require(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"the node needs {module} of ROS 2 ({error}): source its setup.bash, and install rgbdseg for the "
            "Python that ROS uses"
        ) from error
