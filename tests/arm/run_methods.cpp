// Runs one method on a frame, so that two builds of the core can be compared. Files are raw arrays.
//   run_methods METHOD WIDTH HEIGHT FX FY CX CY FOLDER
// FOLDER has `color`, `depth`, and the channel tables `hues` and `slopes`. It prints the labels, and for the
// default method the exact confidences, which differ as soon as any sum is rounded differently.
#include <cstdio>
#include <fstream>
#include <string>

#include "game/game.hpp"
#include "potts/potts.hpp"
#include "rgbdseg/rgbdseg.hpp"

using namespace rgbdseg;

namespace {

template <class T>
std::vector<T> read_array(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::vector<T> values(static_cast<size_t>(file.tellg()) / sizeof(T));
  file.seekg(0).read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

Image<const float> as_table(const std::vector<float>& values, int channels) {
  return {values.data(), channels, static_cast<int>(values.size()) / channels};
}

}  // namespace

int main(int count, char** words) {
  if (count != 9) return 2;
  const std::string method = words[1], folder = words[8];
  const int width = std::stoi(words[2]), height = std::stoi(words[3]);
  const Pinhole camera{std::stof(words[4]), std::stof(words[5]), std::stof(words[6]), std::stof(words[7])};
  const auto color = read_array<Rgb>(folder + "/color");
  const auto depth = read_array<float>(folder + "/depth");
  const Frame frame{{color.data(), width, height}, {depth.data(), width, height}, camera};
  const std::vector<uint8_t> ones(color.size(), 1);
  const Image<const uint8_t> mask{ones.data(), width, height};
  std::vector<int32_t> labels(color.size());
  std::vector<float> confidence;
  constexpr int kThreads = 2;

  if (method == "objects") {
    Images images;
    images.width = width;
    images.height = height;
    images.color = {&color[0].r};
    images.metres = {depth.data()};
    Options options;
    options.threads = kThreads;
    const Segmentation result = segment(images, {camera.fx, camera.fy, camera.cx, camera.cy}, options);
    labels = result.labels;
    confidence = result.confidence;
  } else if (ThreadPool pool(kThreads); method == "potts") {
    using potts::Source;
    const auto hues = read_array<float>(folder + "/hues"), slopes = read_array<float>(folder + "/slopes");
    const std::vector<potts::FeatureBlock> blocks{{Source::hue, 0.85f, as_table(hues, 6)},
                                                  {Source::slope_x, 0.15f, as_table(slopes, 7), -1, 1},
                                                  {Source::slope_y, 0.15f, as_table(slopes, 7), -1, 1}};
    potts::segment(frame, mask, {{blocks, 20, 1.5f}, 1.05f, {}, 40}, {labels.data(), width, height}, pool);
  } else if (method == "game") {
    game::segment(frame, mask, {}, {labels.data(), width, height}, pool);
  } else {
    return 2;
  }
  for (const int32_t label : labels) std::printf("%d ", label);
  for (const float value : confidence) std::printf("\n%.9g", value);
}
