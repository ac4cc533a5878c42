"""The page on which results are seen and corrected. It needs the extra `review`."""
