"""What model files of format version 1 leave unsaid. These lists are frozen: never edit them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _named(**groups: str) -> list[str]:
    return [f"{group}.{name}" for group, names in groups.items() for name in names.split()]


_FRAME = "has_depth has_support log_noise log_waviness log_focal color_noise"
_REGION = (
    "log_area solid_share emptiness elongation raggedness rim_share light red yellow light_spread "
    "chroma_spread texture log_depth facing normal_spread thickness curvature size bend roughness level "
    "height bottom top outside outline_ahead outline_jump outline_bulge outline_step outline_hole"
)
_SHARES = "on below above over low touching small parallel_above parallel_below"
_LINE = "foreign ahead behind hole background"
_OPTION = (
    "lighter tint_gap side_gap texture over_macropixel over_region thickness nearer alignment solid "
    "objectness"
)
_SEED = _named(
    border=(
        "length_in_cells solid_share jump shadow_jump convexity far_convexity crease light_step "
        "chroma_step wide_step dark_line pale_line"
    ),
    macropixels=(
        "fold bulge offset step most_over least_over light_gap tint_gap both_solid either_solid "
        "least_area most_texture least_texture bend roughness light red yellow depth slant"
    ),
    frame=_FRAME,
)
_GROW = _named(
    frame=_FRAME,
    smaller=_REGION,
    larger=_REGION,
    border=(
        "ahead shadow_ahead hole_side lighter length solid_share jump shadow_jump convexity far_convexity "
        "crease light_step chroma_step wide_step dark_line pale_line fold bulge hollow offset color_gap "
        "seed_logit seed_doubt best_seed_logit share_of_smaller share_of_larger relative_length"
    ),
    colors="lighter light_gap red_gap yellow_gap chroma_gap histogram_gap",
    outlines="emptiness emptiness_gain elongation distance log_width_ratio smaller_aim larger_aim",
    solids=(
        "fold alignment distance farther smaller_over larger_over smaller_elevation larger_elevation "
        "smaller_spread larger_spread log_edge_ratio edge_shift beyond within apart agreement "
        "top_over_top bottom_over_bottom bottom_over_top top_under_bottom"
    ),
)
_SUPPORT = _named(
    frame=_FRAME,
    region=_REGION,
    extent="height_over central_distance across along",
    share=_SHARES,
    central_share=_SHARES,
    pose="normal_x normal_y normal_z camera_height depth off_centre_x off_centre_y relative_area",
)
_THING = _named(
    frame=_FRAME,
    region=_REGION,
    place=(
        "objectness view_share on_support off_centre_x off_centre_y distance clearance overhang width top "
        "bottom"
    ),
    neighbours=(
        "objectness touching touching_objectness support standing larger best_logit best_objectness doubt "
        "lighter redder yellower"
    ),
    view="lighter redder yellower",
    cluster="view_share rim standing objectness overhang width top bottom",
)
_JOIN = _GROW + _named(
    parts="apart smaller_objectness larger_objectness image_gap",
    samples=(
        "over_smaller over_larger under_smaller under_larger asymmetry twist coplanar level "
        "least_distance color_gaps least_color_gap"
    ),
    shortest_line=_LINE,
    centre_line=_LINE,
)
_PIXEL = _named(
    pixel=("vote solid between_macropixels between_sides between_regions rival_farther waviness color_noise"),
    own=_OPTION,
    rival=_OPTION,
)
_FEATURES = {
    "seed": _SEED, "grow": _GROW, "support": _SUPPORT, "thing": _THING, "join": _JOIN, "verdict": _THING,
    "pixel": _PIXEL,
}  # fmt: skip
_SCHEDULE = {"early": [4, 3.5, 3], "growing": [3, 2.5, 2, 2], "joining": [2.5, 1.5, 1, 0.5, 0, 0, 0]}
# Training chose the cell by the kind alone. A file with any other was made by hand, and its kind stays open.
_KIND_OF_CELL = {5: "objects", 4: "leaves"}


def upgraded(arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The arrays of a version 1 file, with those that version 2 adds."""
    added = {"kind": np.array(_KIND_OF_CELL.get(int(arrays["cell"]), ""))}
    added["second_look"] = np.array(False)
    for part, rounds in _SCHEDULE.items():
        added[f"schedule_{part}"] = np.array(rounds)
    for stage, names in _FEATURES.items():
        inputs = arrays[f"{stage}_0"].shape[1] - 1  # a network could leave out the last features
        added[f"{stage}_features"] = np.array(names[:inputs])
    return {**arrays, **added}
