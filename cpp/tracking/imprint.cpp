#include "tracking/imprint.hpp"

#include <algorithm>
#include <utility>

#include "grid/math.hpp"

namespace rgbdseg::tracking {

Imprint::Imprint(int32_t id, std::vector<Run> runs, const Grid& grid, const Cells& cells)
    : id(id), side_(grid.side) {
  int begin = grid.width, end = 0;
  for (const Run& run : runs) begin = std::min(begin, run.begin), end = std::max(end, run.end);
  const int left = grid.column(begin) - 1, top = grid.row(runs.front().y) - 1;
  const Window window{left, top, grid.column(end - 1) + 2 - left, grid.row(runs.back().y) + 2 - top};
  look_ = cells.cropped(window);
  own_.resize(window.size());
  changes_.resize(window.size());
  const auto add = [&](int column, int row) {
    places_.push_back({row * grid.window.width + column, (row - top) * window.width + column - left});
    own_[places_.back().in_window] = 1;
  };
  for (const Run& run : runs) {
    const int row = grid.row(run.y);
    if (run.y != grid.middle(row, grid.height)) continue;
    for (int column = grid.column(run.begin), last = grid.column(run.end - 1); column <= last; ++column) {
      const int x = grid.middle(column, grid.width);
      if (x >= run.begin && x < run.end) add(column, row);
    }
  }
  if (places_.empty()) add(grid.column(runs[runs.size() / 2].begin), grid.row(runs[runs.size() / 2].y));
  runs_ = std::move(runs);
  bound_holes();
}

// Where the object had no depth, what is well in front of all the rest of it still covers it.
void Imprint::bound_holes() {
  constexpr float kAny = 1e30f;
  float nearest = kAny;
  for (const Place& place : places_) nearest = lesser(look_[Cells::kDepth][place.in_window], nearest);
  for (const Place& place : places_) {
    const int i = place.in_window;
    if (nearest == kAny || look_[Cells::kDepth][i] > 0) continue;
    look_[Cells::kDepth][i] = nearest, look_[Cells::kNear][i] = 0.9f * nearest, look_[Cells::kFar][i] = kAny;
  }
}

// Finds the least-squares shift along each axis, from the change of brightness over its slope, and returns
// the larger one in pixels.
float Imprint::follow_slip(const Cells& now) {
  std::array<float, 2> pull{}, stiffness{0.02f, 0.02f};
  for (const auto [cell, i] : places_) {
    const float slope_x = look_[Cells::kSlopeX][i], slope_y = look_[Cells::kSlopeY][i];
    if (!(slope_x * slope_x + slope_y * slope_y > 0.001f) || changes_[i] != Change::none) continue;
    const float change = contrast(look_.brightness(i), now.brightness(cell));
    pull[0] += change * slope_x, stiffness[0] += slope_x * slope_x;
    pull[1] += change * slope_y, stiffness[1] += slope_y * slope_y;
  }
  float largest = 0;
  for (int axis = 0; axis < 2; ++axis) {
    const float slip = -2 * side_ * pull[axis] / stiffness[axis];  // a slope spans two cells
    // A tremor passes and a drift stays, so a small slip must show twice.
    const float lead = slip - slip_[axis], earlier_lead = std::exchange(measured_[axis], slip) - slip_[axis];
    if (std::abs(lead) > 1.5f || (std::abs(lead) > 0.9f && lead * earlier_lead > 0.7f * std::abs(lead)))
      slip_[axis] = static_cast<int>(std::lround(clamp(slip, -side_, side_)));
    largest = greater(std::abs(slip), largest);
  }
  return largest;
}

void Imprint::paint(Image<int32_t> image) const {
  for (const Run& run : runs_) {
    const Run moved{run.y + slip_[1], std::max(run.begin + slip_[0], 0),
                    std::min(run.end + slip_[0], image.width), id};
    if (moved.y >= 0 && moved.y < image.height && moved.begin < moved.end) fill(image, moved, id);
  }
}

void Imprint::check(const Cells& now, const Noise& noise) {
  constexpr float kMuch = 0.05f;
  compare(look_, now, noise, changes_);
  const int width = look_.window().width, size = static_cast<int>(places_.size());
  std::array<int, static_cast<int>(Change::masked) + 1> counts{};
  // Lone cells change by noise, and those beside a change are mixed. Whole patches count.
  int intact = 0, altered = 0;
  for (const Place& place : places_) {
    const int i = place.in_window;
    // A cell that was partly masked has nothing to be compared with.
    if (!(look_[Cells::kRed][i] >= 0)) changes_[i] = Change::none;
  }
  for (const Place& place : places_) {
    const int i = place.in_window;
    ++counts[static_cast<int>(changes_[i])];
    bool is_intact = looks_unchanged(changes_[i]), is_altered = changes_[i] == Change::altered;
    for (const int j : {i - 1, i + 1, i - width, i + width}) {
      is_intact &= !own_[j] | looks_unchanged(changes_[j]);
      is_altered &= changes_[j] == Change::altered;
    }
    intact += is_intact & (look_[Cells::kRed][i] >= 0 || size < 4), altered += is_altered;
  }
  const auto count = [&](Change change) { return counts[static_cast<int>(change)]; };
  const int behind = count(Change::covered) + count(Change::masked), obscured = count(Change::obscured);
  const int open = size - behind - obscured, wrong = count(Change::altered) + count(Change::drifted);
  is_covered = behind > kMuch * size, is_hidden = behind + obscured > kMuch * size;
  if (!is_hidden && follow_slip(now) < 0.4f) is_creeping = false;
  const bool moved =
      count_edges(look_, now, noise, changes_, own_, settled ? Spared::obscured : Spared::no_others)
          .share_kept(5 + 0.5f * (size - open)) < 0.45f;
  const bool restless = !settled && wrong + count(Change::covered) + obscured > 0.1f * size;
  if (moved || restless || altered > 1 + 0.005f * size || wrong > 0.3f * open + 0.1f * (size - open)) {
    presence = Presence::changed;
  } else {
    presence = intact > 0 ? Presence::shown : obscured > behind ? Presence::obscured : Presence::covered;
  }
  is_doubtful = obscured > std::max(behind, 2 * intact);
}

}  // namespace rgbdseg::tracking
