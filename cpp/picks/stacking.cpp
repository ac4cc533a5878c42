#include "picks/stacking.hpp"

#include <array>
#include <limits>
#include <map>

namespace rgbdseg::picks {
namespace {

constexpr int kCorners = 16;
constexpr float kLeastRise = 0.0015f, kInset = 0.002f, kSlack = 0.008f;  // metres
constexpr float kLeastOverShare = 0.04f;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// What two objects' shared outline shows, from the first of them.
struct Border {
  int length = 0, measured = 0;
  int nearer = 0;    // where the first is in front
  int standing = 0;  // where a wall of the first comes down onto the second
  float rise = 0, standing_height = 0;
  float other_lowest = kInfinity;
};

using Borders = std::map<std::pair<int, int>, Border>;

struct Side {
  const Sample *near = nullptr, *far = nullptr;
};

// The first two points inward from an outline, past the one on it unless the object is too thin.
Side look_inward(const Samples& samples, int column, int row, int right, int down) {
  const Sample& first = samples(column, row);
  Side side;
  for (int steps = 1; steps <= 5 && !side.far; ++steps) {
    const Sample& sample = samples(column + steps * right, row + steps * down);
    if (sample.object != first.object) break;
    if (sample.point.z > 0) (side.near ? side.far : side.near) = &sample;
  }
  if (!side.near && first.point.z > 0) side.near = &first;
  return side;
}

void add_to(Border& border, Side own, Side other, Float3 up) {
  ++border.length;
  if (!own.near || !other.near) return;
  const Float3 gap = own.near->point - other.near->point;
  const float other_height = dot(up, other.near->point);
  ++border.measured;
  border.rise += dot(up, gap);
  border.nearer += gap.z < -0.015f * other.near->point.z;
  border.other_lowest = std::min(border.other_lowest, other_height);
  if (!own.far) return;
  const Float3 climb = own.far->point - own.near->point;
  if (dot(up, climb) > 0.8f * length(climb) && dot(up, gap) > 0 && length(gap) < 4 * length(climb))
    ++border.standing, border.standing_height += other_height;
}

Borders trace_borders(const Samples& samples, Float3 up, std::vector<int>& outlines) {
  Borders borders;
  for (int row = 0; row < samples.rows; ++row) {
    for (int column = 0; column < samples.columns; ++column) {
      const int own = samples.cells[row * samples.columns + column].object;
      if (own < 0) continue;
      for (const auto [right, down] : {Pixel{1, 0}, Pixel{0, 1}, Pixel{-1, 0}, Pixel{0, -1}}) {
        const int other = samples(column + right, row + down).object;
        outlines[own] += other != own;
        if (other == own || other < 0) continue;
        add_to(borders[{own, other}], look_inward(samples, column, row, -right, -down),
               look_inward(samples, column + right, row + down, right, down), up);
      }
    }
  }
  return borders;
}

// The convex outline of an object as seen from straight above, which spans what lies across it.
class Footprint {
 public:
  Footprint(const std::vector<Sample>& samples, Float3 up) {
    const Float3 first = across(up), second = cross(up, first);
    std::array<Float3, kCorners> corners;
    for (int k = 0; k < kCorners; ++k) {
      const float angle = 6.2831853f * k / kCorners;
      const Float3 outward = first * std::cos(angle) + second * std::sin(angle);
      float most = -kInfinity;
      for (const Sample& sample : samples) {
        if (const float reach = dot(outward, sample.point); reach > most)
          most = reach, corners[k] = sample.point;
      }
    }
    for (int k = 0; k < kCorners; ++k) {
      const Float3 inward = unit(cross(up, corners[(k + 1) % kCorners] - corners[k]));
      if (dot(inward, inward) > 0.5f) sides_.push_back({inward, dot(inward, corners[k]) + kInset});
    }
  }

  bool holds(Float3 point) const {
    const auto is_within = [&](const auto& side) { return dot(side.first, point) > side.second; };
    return sides_.size() > 2 && std::all_of(sides_.begin(), sides_.end(), is_within);
  }

 private:
  std::vector<std::pair<Float3, float>> sides_;
};

bool reaches_over(const std::vector<Sample>& upper, const Footprint& lower, size_t lower_size,
                  const Border& border, Float3 up) {
  int over = 0, beside = 0;
  for (const Sample& sample : upper) {
    if (lower.holds(sample.point)) ++(dot(up, sample.point) > border.other_lowest - kSlack ? over : beside);
  }
  return over > std::max({2.f, kLeastOverShare * std::min(upper.size(), lower_size), 3.f * beside});
}

// A box on another of its size hides that one's top, and so its footprint.
bool stands_on(const std::vector<Sample>& upper, const Border& border, Float3 up) {
  if (border.standing < std::max(3, border.measured / 4)) return false;
  const float floor = border.standing_height / border.standing - 2 * kSlack;
  const auto is_lower = [&](const Sample& sample) { return dot(up, sample.point) < floor; };
  return std::count_if(upper.begin(), upper.end(), is_lower) <= 0.01f * upper.size();
}

}  // namespace

std::vector<Burden> find_burdens(const Scene& scene, const Samples& samples) {
  std::vector<Burden> burdens(samples.inner.size());
  std::vector<int> outlines(burdens.size());
  std::map<int, Footprint> footprints;
  for (const auto& [pair, border] : trace_borders(samples, scene.up, outlines)) {
    const auto &upper = samples.inner[pair.first], &lower = samples.inner[pair.second];
    Burden& burden = burdens[pair.second];
    const float per_outline = 1.f / outlines[pair.second];
    burden.hidden += border.nearer * per_outline;
    if (!(border.rise > kLeastRise * border.measured) || upper.empty()) continue;
    const Footprint& footprint = footprints.try_emplace(pair.second, lower, scene.up).first->second;
    if (stands_on(upper, border, scene.up) ||
        reaches_over(upper, footprint, lower.size(), border, scene.up)) {
      burden.carried.push_back(pair.first);
      burden.covered += border.length * per_outline;
    }
  }
  const auto mark_cut = [&](int column, int row) {
    if (const int object = samples(column, row).object; object >= 0) burdens[object].is_cut = true;
  };
  for (int column = 0; column < samples.columns; ++column)
    mark_cut(column, 0), mark_cut(column, samples.rows - 1);
  for (int row = 0; row < samples.rows; ++row) mark_cut(0, row), mark_cut(samples.columns - 1, row);
  return burdens;
}

}  // namespace rgbdseg::picks
