"""Rendered colour and depth scenes with exact labels, for demos, tests and training."""

from rgbdseg.synthetic.plant_scenes import plant, varied_plant
from rgbdseg.synthetic.scene import ObjectFacts, Scene
from rgbdseg.synthetic.sensor import Sensor

__all__ = ["ObjectFacts", "Scene", "Sensor", "plant", "varied_plant"]
