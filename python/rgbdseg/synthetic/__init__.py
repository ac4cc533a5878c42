"""Rendered colour and depth scenes with exact labels, for demos, tests and training."""

from rgbdseg.synthetic.cell_scenes import picking_cell
from rgbdseg.synthetic.picking_scenes import packed_cartons, sloping_bin
from rgbdseg.synthetic.plant_scenes import plant, varied_plant
from rgbdseg.synthetic.scene import ObjectFacts, Scene
from rgbdseg.synthetic.sensor import Sensor
from rgbdseg.synthetic.table_scenes import table, table_sequence
from rgbdseg.synthetic.varied import varied_table

__all__ = [
    "ObjectFacts",
    "Scene",
    "Sensor",
    "packed_cartons",
    "picking_cell",
    "plant",
    "sloping_bin",
    "table",
    "table_sequence",
    "varied_plant",
    "varied_table",
]
