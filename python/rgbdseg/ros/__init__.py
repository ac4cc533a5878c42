"""The ROS 2 node. rclpy is the user's own, so nothing here imports it before the node starts."""
