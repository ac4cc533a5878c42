"""Rendered colour and depth scenes with exact labels, for demos, tests and training."""

from rgbdseg.synthetic.plant_scenes import plant, varied_plant
from rgbdseg.synthetic.scene import ObjectFacts, Scene
from rgbdseg.synthetic.sensor import Sensor
from rgbdseg.synthetic.table_scenes import table, table_sequence, varied_table

__all__ = [
    "ObjectFacts",
    "Scene",
    "Sensor",
    "plant",
    "table",
    "table_sequence",
    "varied_plant",
    "varied_table",
]
