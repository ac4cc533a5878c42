"""ROS messages as frames, and the bags that hold them. A message may come from `rosbags` or from rclpy."""
