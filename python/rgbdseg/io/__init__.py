"""The files that frames, cameras and labels come in."""
