"""The unit of labelling: painted meshes that share one id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from rgbdseg._base.caching import cached_property
from rgbdseg.synthetic.chance import Array
from rgbdseg.synthetic.mesh import Mesh, join
from rgbdseg.synthetic.scene import ObjectFacts

Part = tuple[Mesh, Array]  # a mesh and its RGB uint8 texture


@dataclass(frozen=True, eq=False)
class Thing:
    """An object or leaf if it has `facts`, and otherwise a piece of background.

    Attributes:
        gloss: The strength of its highlights, 0 to 1.
        dropout: How readily a depth sensor loses it, from 0 to 1 for metal and about 3 for glass.
        casts_shadow: False for the shell of a room, which would shut out the lamps.
    """

    parts: Sequence[Part]
    facts: ObjectFacts | None = None
    gloss: float = 0.0
    dropout: float = 0.0
    casts_shadow: bool = True

    @cached_property
    def mesh(self) -> Mesh:
        """All the parts as one mesh."""
        return join([mesh for mesh, _ in self.parts])

    def moved(self, shift: ArrayLike = 0.0, turn: Array | None = None) -> "Thing":
        """The thing after the rotation `turn` and then the `shift`."""
        return replace(self, parts=[(m.moved(shift, turn), paint) for m, paint in self.parts])
