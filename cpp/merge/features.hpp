// How the networks' inputs are declared. A feature is one call, in a function that describes something:
//
//   row("name", scale, value, "meaning");
//
// Such functions are templates. Given a Row they write scale × value, and the words compile to nothing.
// Given a FeatureList they record the words. So they must make the same calls whatever the data.
//
// The scale makes 1 a small but telling amount. Models find their inputs by name, so a feature may be
// added anywhere, but a changed value or scale needs a new name.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "grid/transpose.hpp"

namespace rgbdseg::merge {

constexpr int kBatch = 16;         // examples that are classified together, one in each vector lane
constexpr int kWidestLayer = 256;  // also the most features of one stage

using Lanes = float[kBatch];

struct Batch {
  alignas(64) Lanes values[kWidestLayer];
};

struct Feature {
  std::string name, meaning;
  float scale;
};

class FeatureList {
 public:
  // The features that follow are named "group.name", and are about `subject`.
  void group(const char* name, const char* subject) { group_ = name, subject_ = subject; }

  template <class Value>
  void operator()(const char* name, float scale, Value, const char* meaning) {
    add(name, scale, meaning);
  }
  const std::vector<Feature>& features() const { return features_; }
  // The column of the feature with this full name, or -1.
  int find(const std::string& name) const;

 private:
  void add(const char* name, float scale, const char* meaning);

  std::string group_, subject_;
  std::vector<Feature> features_;
};

// Features that are computed once and copied into many rows.
struct CachedFeatures {
  void group(const char*, const char*) {}

  template <class Value>
  void operator()(const char*, float scale, Value value, const char*) {
    values.at(count++) = scale * static_cast<float>(value);
  }

  std::array<float, 40> values{};
  int count = 0;
};

// Writes one example's features into a lane of a batch.
class Row {
 public:
  Row(Batch& batch, int lane, int first_column = 0) : batch_(batch), lane_(lane), count_(first_column) {}

  void group(const char*, const char*) {}

  template <class Value>
  void operator()(const char*, float scale, Value value, const char*) {
    append(scale * static_cast<float>(value));
  }
  void copy(const CachedFeatures& cached) {
    const int count = cached.count;
    RGBDSEG_UNROLL
    for (int i = 0; i < count; ++i) append(cached.values[i]);
  }
  int count() const { return count_; }

 private:
  void append(float value) {
#ifdef RGBDSEG_SANITIZE
    if (count_ >= kWidestLayer || lane_ < 0 || lane_ >= kBatch) throw std::out_of_range("outside the batch");
#endif
    batch_.values[count_++][lane_] = value;
  }

  Batch& batch_;
  int lane_, count_;
};

// Writes the features that cached(lane) points to, and may spoil the next three columns. Returns the next
// column.
template <class Cached>
int copy_lanes(Batch& batch, int first_column, const Cached& cached) {
  const int count = cached(0)->count;
  for (int first = 0; first < count; first += 4) {
    to_lanes<4>(
        kBatch, [&](int lane) { return &cached(lane)->values[first]; },
        [&](int field) { return batch.values[first_column + first + field]; });
  }
  return first_column + count;
}

// Calls describe(lane, row) for all lanes as one vectorised loop, so it must be free of branches. Returns the
// next column.
template <class Describe>
int describe_lanes(Batch& batch, int first_column, const Describe& describe) {
  int next[kBatch];
  const auto describe_lane = [&](int lane) {
    Row row(batch, lane, first_column);
    describe(lane, row);
    next[lane] = row.count();
  };
  RGBDSEG_SIMD
  for (int lane = 0; lane < kBatch; ++lane) describe_lane(lane);
  return next[0];
}

}  // namespace rgbdseg::merge
