"""Where each set's files lie in the public repositories that hold copies of them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """`color` is a regular expression for a path, in which {name} is the frame's name, and {0}, {1} and so
    on are the numbers in that name. The other paths are glob patterns, which may use its groups.
    """

    repository: str  # on GitHub
    color: str
    depth: str | None = None
    labels: str | None = None
    poses: str | None = None
    size: tuple[int, int] | None = None  # (width, height), for a set that is smaller than its source

    def color_pattern(self, name: str) -> re.Pattern[str]:
        return re.compile(self.color.format(*re.findall(r"\d+", name), name=re.escape(name)))


_APC, _SHELF = "andyzeng/apc-vision-toolbox", "data/sample/scene-0000"
_POSE, _STOCS = "meiqua/6DPose", "cmitash/model_matching"

SETS = {
    "osd": [Origin("PointCloudLibrary/data", r"(segmentation/mOSD/\w+/{name}\.pcd)", r"\1", r"\1")],
    "ycbv": [
        Origin(
            "carlocolizzi/YCB-Video_Augmented_Dataset",
            r"(Example Scenes/{name}/\d+)-color\.png",
            r"\1-depth.png",
            r"\1-label.png",
        )
    ],
    "shelf": [
        Origin(_APC, rf"({_SHELF})/({{name}})\.color\.png", r"\1/\2.depth.png", r"\1/segm/\2.segm.png")
    ],
    "komatsuna": [
        Origin(
            "see-insight/see-segment",
            r"(Image_data/KOMATSUNA)/rgbd_plant/rgb_({name}\.png)",
            labels=r"\1/rgbd_label/label_\2",
        )
    ],
    "scenes/arc_totes": [
        Origin("andyzeng/arc-robot-vision", r"(.*/demo/(?:input-\d|test-image))\.color\.png", r"\1.depth.png")
    ],
    "scenes/cabinet": [
        Origin("Yinmlmaoliang/zisvfm", r"(images/{name})_rgb\.png", r"\1_depth.png", r"\1_gt.png")
    ],
    "scenes/cleargrasp": [
        Origin("Shreeyak/cleargrasp", r"(.*/real-val/d435/{name})-rgb-img\.jpg", r"\1-depth-img.exr")
    ],
    "scenes/desk": [Origin("786739982/GraspNet-Edge", r"(doc/.*)/(?:rgb|bottle)\.png", r"\1/depth.png")],
    "scenes/floor": [Origin("sakizuki/6DPoseAnnotator", r"(data2?)/rgb\.png", r"\1/depth.png")],
    "scenes/icbin": [Origin(_POSE, r"(cxx_3d_seg/test/{0})/rgb/({1}\.png)", r"\1/depth/\2")],
    "scenes/jsk_shelf": [Origin("start-jsk/jsk_apc", r"(.*/JSKV1_samples/\d+)/image\.jpg", r"\1/depth.npz")],
    "scenes/linemod": [
        Origin(_POSE, r"(linemodLevelup/test/.*)rgb(.*\.png)", r"\1dep*\2"),
        Origin(_STOCS, r"(examples/linemod)/rgb\.png", r"\1/depth.png"),
    ],
    "scenes/metal_and_glass": [
        Origin("Robbyant/lingbot-depth", r"(examples/{name})/rgb\.\w+", r"\1/raw_depth.png")
    ],
    "scenes/mug": [
        Origin("weigao95/mankey-ros", r"(test_data/\d+)_rgb\.png", r"\1_depth.png", r"\1_*mask.png")
    ],
    "scenes/nyu_rooms": [
        Origin("AIM-SKKU/NYUDv2-IS", r"NYUDv2/\w+/color/({name}\.png)", r"NYUDv2/depth/00\1")
    ],
    "scenes/packed_cartons": [Origin(_STOCS, r"(examples/packed)/rgb\.png", r"\1/depth.png")],
    "scenes/packed_tote": [Origin("keti-ai/kpick-suction-release", r"(test_data)/rgb\.png", r"\1/depth.png")],
    "scenes/rutgers_table": [
        Origin(
            "cmitash/PhysimGlobalPose", r"(test-scene/frame-\d+)\.color\.png", r"\1.depth.png", r"\1.mask.png"
        )
    ],
    "scenes/single_objects": [Origin("NVlabs/6dof-graspnet", r"(demo/data/{name}\.npy)", r"\1")],
    "scenes/ycbv": [Origin("portgasray/PoseCNN", r"(data/demo_images/{0})-color\.png", r"\1-depth.png")],
    "sequences/mug": [
        Origin("hongtaowu67/TSDFfusion-cpu", r"(data/{name})_rgb\.png", r"\1_depth.png", poses=r"\1_pose.txt")
    ],
    "sequences/shelf": [
        Origin(_APC, rf"(({_SHELF})/frame-{{name}})\.color\.png", r"\1.depth.png", poses=r"\2/cam.info.txt")
    ],
    "plants/arabidopsis_days": [
        Origin(
            "danforthcenter/plantcv-tutorial_leaf_instance_segmentation",
            r"test_img/.*_{1}-{2}-{3}-.*img{0}\.jpg",
        )
    ],
    "plants/fluorescence": [
        Origin("Fedjurrui/Leaf-Tracking", r"Datasets/.*/({name})\.(?:jpg|png)", labels=r"Datasets/*/\1.json")
    ],
    "plants/komatsuna_days": [
        Origin(
            "zbartkus3150/Image-Processing-Project-1",
            r"multi_plant/rgb_({name}\.png)",
            labels=r"multi_label/label_\1",
        )
    ],
    "plants/lettuce": [
        Origin(
            "PEESEgroup/Lettuce-Phenotyping-Pipeline",
            r".*/image_({0}-{1}-{2} {3}_{4}_{5}\.png)",
            r"*/depthimg_\1",
        )
    ],
    "plants/tomato": [Origin("Srecharan/YoloV8Seg-REX", r"examples/data/{name}\.png", size=(1280, 960))],
}
