"""A ROS 2 camera that sends one frame over and over, and pickles the node's answers to one of them."""

import pickle
import sys
from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import PoseArray
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from std_msgs.msg import Header

OUTPUTS = {"ids": Image, "cloud": PointCloud2, "picks": PoseArray, "pick_points": PointCloud2}

folder = Path(sys.argv[1])
given = np.load(folder / "frame.npz")
depth, (fx, fy, cx, cy) = given["depth"], given["intrinsics"].tolist()
size = {"height": depth.shape[0], "width": depth.shape[1]}

rclpy.init()
node = rclpy.create_node("camera")
colors = node.create_publisher(CompressedImage, "/cam/color/image_raw/compressed", qos_profile_sensor_data)
depths = node.create_publisher(Image, "/cam/depth/image_raw", qos_profile_sensor_data)
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_publisher(CameraInfo, "/cam/color/camera_info", latched).publish(
    CameraInfo(header=Header(frame_id="optical"), k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0], **size)
)
sent, answers = [], defaultdict(dict)


def send():
    header = Header(frame_id="optical")
    header.stamp.sec, header.stamp.nanosec = 1_700_000_000 + len(sent) // 10, len(sent) % 10 * 10**8 + 7
    sent.append((header.stamp.sec, header.stamp.nanosec))
    colors.publish(CompressedImage(header=header, format="png", data=array("B", given["png"].tobytes())))
    header.stamp.nanosec += 10**6
    data = array("B", depth.tobytes())
    depths.publish(Image(header=header, encoding="16UC1", step=depth.strides[0], data=data, **size))


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def listen(name):
    def receive(message):
        answers[message.header.stamp.sec, message.header.stamp.nanosec][name] = plain(message)

    node.create_subscription(OUTPUTS[name], f"/cell/rgbdseg/{name}", receive, 10)


for output in OUTPUTS:
    listen(output)
node.create_timer(0.1, send)
while not (whole := [stamp for stamp, found in answers.items() if found.keys() == OUTPUTS.keys()]):
    rclpy.spin_once(node)
assert whole[0] in sent, "the answers must have the stamp of a colour image"
(folder / "answers.pickle").write_bytes(pickle.dumps(answers[whole[0]]))
