// The hand-set numbers that decide what merges. The networks were trained with them, so retrain after a
// change. Areas are in grid pixels, and lengths in space are in median depths. The thresholds of the
// rounds belong to the model; sizes that only affect speed stay with their kernels.
#pragma once

namespace rgbdseg::merge {

// The grid.
constexpr float kLeastNoise = 2e-4f;  // depth is rounded to 12 bits, so no less can be measured
constexpr float kMostNoise = 0.02f;   // an estimate above this is clutter, and would hide every step
constexpr int kWidestShadow = 20;     // a wider hole is more likely glass or gloss than a projector's shadow
constexpr float kBlackLevel = 30;     // added to light before dividing by it, since dark pixels are noisy

// Macropixels. These are squared distances, with 1 for a step of one cell.
constexpr float kLightWeight = 1 / (15.f * 15.f);   // shading changes light within one surface,
constexpr float kChromaWeight = 1 / (11.f * 11.f);  // so chroma counts for more
constexpr float kNormalWeight = 1 / (0.3f * 0.3f);  // a turn of 17° is as far as one cell
constexpr float kMostColor = 12, kMostPlane = 30;   // caps, so that a step in depth outweighs any print
constexpr float kHolePenalty = 1.5f;                // keeps pixels with and without depth apart

// Seeds. A macropixel joins only its best neighbour, unless there is no doubt: among thousands of likely
// links one is wrong, and would leak.
constexpr float kLikelyLogit = 2.5f, kCertainLogit = 6.5f;
constexpr float kSpeckArea = 3;   // too small to judge, so it joins its best neighbour whatever the logit
constexpr float kLogitLimit = 8;  // surer logits tell no more; its negative stands for "no border"

// Rounds of merging.
constexpr float kSmallArea = 50;  // below it a mistake costs little, and thresholds shrink with the area
constexpr float kLeastArea = 14;  // under one macropixel, so never a segment of its own
constexpr float kTellingGrowth = 1.15f;  // less hardly changes a region's features, so its logits are kept
constexpr float kCoarseningLogit = 3;    // how far a granularity of 2 lowers the thresholds between objects

// The support.
constexpr int kMostSupports = 8;              // candidates; each costs a pass over the points
constexpr double kLeastSupportShare = 0.002;  // of the grid: a crowded table shows only in patches
constexpr int kSupportPoints = 600;           // enough for shares of the view to within about 2%
constexpr float kLeastSupportLogit = -4;      // a doubtful support serves better than none
constexpr int kMoreSupports = 2;              // for models that try only distinct planes, and have seen bins
constexpr float kSameCosine = 0.996f, kSameHeight = 0.008f;  // two planes within 5° and this are one
constexpr float kPatchyShare = 0.15f;  // of the view; a support that shows less gets a closer fit
constexpr float kSureSupportLogit =
    1;  // such a support stands, even if its patch is later taken for an object
constexpr float kLevelCosine = 0.94f;    // a candidate may be 20° off a given direction of up
constexpr float kSureObjectness = 0.8f;  // the face of such a region is no support

// Parts that do not touch. Their pairs grow with the square, so only large, likely ones are tried.
constexpr int kMostLinkedParts = 48;
constexpr float kLeastPartArea = 20, kLeastPartObjectness = 0.3f;
constexpr int kSightSteps = 12;  // points on the line between two parts

// Verdicts.
constexpr float kObjectThreshold = 0.5f;  // more likely an object than not
// A small object with less confidence is nearly always a piece of a neighbour. If they do not touch, the
// logit must at least leave that open.
constexpr float kScrapArea = 250, kScrapConfidence = 0.25f, kScrapLogit = -2;
constexpr float kLeafScrapConfidence = 0.5f;  // leaves are counted, so a false one costs more
constexpr int kLeastIsland = 10;              // in pixels of the frame, and no less than three grid pixels

// Hints.
constexpr float kFaintFoliage = 0.002f;  // below this, the rest of what the network says would not count

// Faces.
constexpr float kFlatBend = 0.15f;  // a macropixel whose normals spread more lies on a rounded edge

}  // namespace rgbdseg::merge
