#include "merge/edges.hpp"

namespace rgbdseg::merge {
namespace {

using Lanes = float[kBatch];

struct Lanes3 {
  Lanes x, y, z;

  void set(int l, Float3 value) { x[l] = value.x, y[l] = value.y, z[l] = value.z; }
};

// One of the two segments that a batch of grid pixels may belong to.
struct Option {
  Lanes3 color, point, normal;  // of its nearest macropixel
  Lanes3 region_color, centre, region_normal;
  Lanes3 inner_color;  // two grid pixels towards it
  Lanes inner_nearness, texture, thickness, objectness;
  int32_t label[kBatch], region[kBatch];
};

// Grid pixels near an edge, waiting to be judged together.
class EdgePixels {
 public:
  EdgePixels(const Graph& graph, const int32_t* segment_of, const Frame& frame, const Judge& judge,
             Image<int32_t> labels)
      : graph_(graph),
        surface_(graph.scene.surface),
        segment_of_(segment_of),
        frame_(frame),
        judge_(judge),
        labels_(labels) {}

  // `vote` is how far the neighbourhood favours the rival, and (dx, dy) is its gradient.
  void add(int x, int y, int own, int rival, float vote, float dx, float dy) {
    const int l = count_++;
    x_[l] = x, y_[l] = y, vote_[l] = vote, dx_[l] = dx, dy_[l] = dy;
    normal_.set(l, {surface_.normals.x(x, y), surface_.normals.y(x, y), surface_.normals.z(x, y)});
    const float reach = 2.4f / (greater(std::abs(dx), std::abs(dy)) + 1e-6f);
    const int step_x = static_cast<int>(dx * reach), step_y = static_cast<int>(dy * reach);
    set(options_[0], l, own, x - step_x, y - step_y);
    set(options_[1], l, rival, x + step_x, y + step_y);
    if (count_ == kBatch) flush();
  }

  void flush() {
    for (int i = 0; count_ > 0 && i < surface_.stride * surface_.stride; ++i)
      decide(i % surface_.stride, i / surface_.stride);
    count_ = 0;
  }

 private:
  void set(Option& option, int l, int macropixel, int x, int y) const {
    const Macropixel& m = graph_.scene.macropixels.items[macropixel];
    const int region = graph_.region_of[macropixel];
    const Shape& shape = graph_.shapes[region];
    option.color.set(l, m.color), option.point.set(l, m.point), option.normal.set(l, m.normal);
    option.region_color.set(l, shape.color), option.centre.set(l, shape.centre),
        option.region_normal.set(l, shape.normal);
    option.inner_color.set(l, {surface_.light(x, y), surface_.red(x, y), surface_.yellow(x, y)});
    option.inner_nearness[l] = surface_.nearness(x, y);
    option.texture[l] = m.texture, option.thickness[l] = shape.thickness,
    option.objectness[l] = graph_.regions[region].objectness();
    option.label[l] = segment_of_[macropixel] + 1, option.region[l] = region;
  }

  // Decides one frame pixel of each grid pixel.
  void decide(int column, int row) const {
    const int stride = surface_.stride;
    Subject subjects[kBatch];
    Lanes3 rgb{};
    Lanes depth{};
    for (int l = 0; l < count_; ++l) {
      const int pixel = std::min(y_[l] * stride + row, labels_.height - 1) * labels_.width +
                        std::min(x_[l] * stride + column, labels_.width - 1);
      subjects[l] = {options_[0].region[l], options_[1].region[l], pixel};
      const Rgb value = frame_.color[pixel];
      rgb.x[l] = value.r, rgb.y[l] = value.g, rgb.z[l] = value.b, depth[l] = frame_.depth[pixel];
    }
    Batch batch;
    const int features =
        describe(rgb, depth, (column + 0.5f) / stride - 0.5f, (row + 0.5f) / stride - 0.5f, batch);
    judge_.answer(batch, features, subjects, count_);
    for (int l = 0; l < count_; ++l) labels_[subjects[l].pixel] = options_[batch.values[0][l] > 0].label[l];
  }

  int describe(const Lanes3& rgb, const Lanes& depth, float offset_x, float offset_y, Batch& batch) const {
    constexpr int kShared = 8, kEach = 11;
    const Surface& s = surface_;
    const Option &a = options_[0], &b = options_[1];
    RGBDSEG_SIMD
    for (int l = 0; l < kBatch; ++l) {
      const Float3 color = opponent(rgb.x[l], rgb.y[l], rgb.z[l]);
      const float light = color.x, red = color.y, yellow = color.z, contrast = 1 / (light + 40);
      const float nearness = to_nearness(depth[l], s.median_depth), solid = nearness > 0 ? 1.f : 0.f,
                  z = solid / greater(nearness, 1e-3f);
      const float x = z * (x_[l] + offset_x - s.camera.cx) / s.camera.fx,
                  y = z * (y_[l] + offset_y - s.camera.cy) / s.camera.fy;
      const float per_tolerance = 0.4f * solid / s.tolerance(greater(z, 0.01f));
      // Where the pixel's colour lies between two others: -1 at the first and 1 at the second.
      const auto between = [&](const Lanes3& p, const Lanes3& q) {
        const float u = q.x[l] - p.x[l], v = q.y[l] - p.y[l], w = q.z[l] - p.z[l];
        return (u * (2 * light - p.x[l] - q.x[l]) + v * (2 * red - p.y[l] - q.y[l]) +
                w * (2 * yellow - p.z[l] - q.z[l])) /
               (u * u + v * v + w * w + 60);
      };
      auto& out = batch.values;
      out[0][l] = 2 * (vote_[l] + dx_[l] * offset_x + dy_[l] * offset_y);
      out[1][l] = solid;
      out[2][l] = 1.5f * between(a.color, b.color);
      out[3][l] = 1.5f * between(a.inner_color, b.inner_color);
      out[4][l] = between(a.region_color, b.region_color);
      out[5][l] = a.point.z[l] * b.point.z[l] > 0 ? 30 * (b.point.z[l] - a.point.z[l]) : 0.f;
      out[6][l] = s.has_depth ? 500 * s.waviness : -1.f;
      out[7][l] = 0.3f * s.color_noise;
      RGBDSEG_UNROLL
      for (int side = 0; side < 2; ++side) {
        const Option& o = options_[side];
        const auto height = [&](const Lanes3& origin, const Lanes3& up) {
          return ((x - origin.x[l]) * up.x[l] + (y - origin.y[l]) * up.y[l] + (z - origin.z[l]) * up.z[l]) *
                 per_tolerance;
        };
        const float dimming = (light + 30) / (o.color.x[l] + 30);
        const int f = kShared + side * kEach;
        out[f][l] = 8 * (light - o.color.x[l]) * contrast;
        out[f + 1][l] = 8 *
                        (std::abs(red - dimming * o.color.y[l]) + std::abs(yellow - dimming * o.color.z[l])) *
                        contrast;
        out[f + 2][l] = 6 *
                        (std::abs(light - o.inner_color.x[l]) + std::abs(red - o.inner_color.y[l]) +
                         std::abs(yellow - o.inner_color.z[l])) *
                        contrast;
        out[f + 3][l] = 15 * o.texture[l] * contrast;
        out[f + 4][l] = height(o.point, o.normal);
        out[f + 5][l] = height(o.centre, o.region_normal);
        out[f + 6][l] = o.thickness[l] * per_tolerance;
        out[f + 7][l] =
            o.inner_nearness[l] > 0 ? 0.3f * (nearness - o.inner_nearness[l]) * z * z * per_tolerance : 0.f;
        out[f + 8][l] =
            2 * (normal_.x[l] * o.normal.x[l] + normal_.y[l] * o.normal.y[l] + normal_.z[l] * o.normal.z[l]);
        out[f + 9][l] = o.point.z[l] > 0 ? 1.f : 0.f;
        out[f + 10][l] = o.objectness[l];
      }
    }
    return kShared + 2 * kEach;
  }

  const Graph& graph_;
  const Surface& surface_;
  const int32_t* segment_of_;
  const Frame& frame_;
  const Judge& judge_;
  Image<int32_t> labels_;
  int count_ = 0;
  int32_t x_[kBatch] = {}, y_[kBatch] = {};
  Lanes vote_{}, dx_{}, dy_{};
  Lanes3 normal_{};
  Option options_[2]{};
};

// Neighbours within two pixels, the nearest last.
constexpr int kAround[12][2] = {{-2, 0}, {2, 0}, {0, -2}, {0, 2}, {-1, -1}, {1, -1},
                                {-1, 1}, {1, 1}, {-1, 0}, {1, 0}, {0, -1},  {0, 1}};

// For each pixel of a row, the offset of the nearest one in another segment, or 0. Segments are
// odd for objects, and an edge between two pieces of background is not worth placing.
void find_rivals(const Plane<int32_t>& segments, int y, int32_t* offsets) {
  const int32_t* row = segments.row(y);
  const int pitch = segments.pitch, width = segments.width;
  RGBDSEG_SIMD
  for (int x = 0; x < width; ++x) {
    int found = 0;
    RGBDSEG_UNROLL
    for (int i = 0; i < 12; ++i) {
      const int offset = kAround[i][0] + kAround[i][1] * pitch, other = row[x + offset];
      found = (other != row[x]) & (other > 0) & (other | row[x]) ? offset : found;
    }
    offsets[x] = row[x] > 0 ? found : 0;
  }
}

// The rival's smoothed share of the neighbourhood less the pixel's own, and the gradient of that.
Float3 count_votes(const int32_t* at, int pitch, int rival) {
  constexpr float kSmooth[8] = {1, 3, 4, 3, 1}, kSlope[8] = {-1, -1.5f, 0, 1.5f, 1};
  float sums[8] = {}, rises[8] = {};
  const int own = *at;
  RGBDSEG_UNROLL
  for (int dy = 0; dy < 5; ++dy) {
    const int32_t* row = at + (dy - 2) * pitch - 2;
    RGBDSEG_SIMD
    for (int i = 0; i < 8; ++i) {
      const float vote = (row[i] == rival ? 1.f : 0.f) - (row[i] == own ? 1.f : 0.f);
      sums[i] += vote * kSmooth[dy], rises[i] += vote * kSlope[dy];
    }
  }
  Float3 votes;
  for (int i = 0; i < 5; ++i) votes += {sums[i] * kSlope[i], rises[i] * kSmooth[i], sums[i] * kSmooth[i]};
  return {votes.x / 90, votes.y / 90, votes.z / 144};
}

// Pixels are judged one by one, which leaves specks. One that three of its neighbours outvote gives way.
void remove_specks(Image<int32_t> labels, int begin, int end) {
  const int width = labels.width;
  const Buffer<int32_t> old(width);
  for (int y = begin; y < end; ++y) {
    int32_t* row = labels.row(y);
    std::copy_n(row, width, old.data());
    const int32_t *own = old.data(), *above = y > begin ? row - width : own,
                  *below = y + 1 < end ? row + width : own;
    RGBDSEG_SIMD
    for (int x = 1; x < width - 1; ++x) {
      const int up = above[x], down = below[x], left = own[x - 1], right = own[x + 1], self = own[x];
      const int vertical = (up == down) & ((left == up) | (right == up)) & (up > 0) ? up : self;
      row[x] = (left == right) & ((up == left) | (down == left)) & (left > 0) ? left : vertical;
    }
  }
}

}  // namespace

std::vector<uint8_t> paint_labels(const Graph& graph, const int32_t* segment_of, int count,
                                  const Frame& frame, Image<const uint8_t> mask, const Judge& judge,
                                  Image<int32_t> labels, Team& team) {
  const Macropixels& macropixels = graph.scene.macropixels;
  const int stride = graph.scene.surface.stride, width = macropixels.index.width,
            height = macropixels.index.height;
  Buffer<int32_t> codes(macropixels.size() + 1, 0);
  for (int i = 0; i < macropixels.size(); ++i) {
    if (segment_of[i] >= 0)
      codes[i + 1] = 2 * (segment_of[i] + 1) + (graph.regions[graph.region_of[i]].objectness() > 0.5f);
  }
  const Plane<int32_t> segments(width, height);
  team.for_ranges(height, 2 * kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < width; ++x) segments(x, y) = codes[macropixels.index(x, y) + 1];
      segments.fill_margin(y, 0);
    }
  });

  std::vector<std::atomic<uint8_t>> used(count + 1);
  team.for_ranges(height, kRowsPerTask, [&](int begin, int end) {
    const int last_row = std::min(end * stride, labels.height);
    const Buffer<int32_t> wide(static_cast<size_t>(width) * stride), offsets(width);
    EdgePixels edge(graph, segment_of, frame, judge, labels);
    for (int y = begin; y < end; ++y) {
      const int32_t *row = segments.row(y), *index = macropixels.index.row(y);
      for (int i = 0; i < stride; ++i) {
        for (int x = 0; x < width; ++x) wide[x * stride + i] = row[x] >> 1;
      }
      for (int fine = y * stride; fine < std::min((y + 1) * stride, last_row); ++fine)
        std::copy_n(wide.data(), labels.width, labels.row(fine));
      find_rivals(segments, y, offsets.data());
      for (int x = 0; x < width; ++x) {
        if (offsets[x] == 0) continue;
        const Float3 votes = count_votes(row + x, segments.pitch, row[x + offsets[x]]);
        edge.add(x, y, index[x], index[x + offsets[x]], votes.z, votes.x, votes.y);
      }
    }
    edge.flush();
    remove_specks(labels, begin * stride, last_row);

    int32_t* label = labels.row(begin * stride);
    const uint8_t* inside = mask.row(begin * stride);
    for (int first = 0, size = (last_row - begin * stride) * labels.width; first < size; first += 32) {
      const int last = std::min(first + 32, size), leading = inside[first] ? label[first] : 0;
      int differences = 0;
      for (int i = first; i < last; ++i) differences |= (label[i] = inside[i] ? label[i] : 0) ^ leading;
      for (int i = first; i < (differences ? last : first + 1); ++i) {
        if (!used[label[i]].load(std::memory_order_relaxed))
          used[label[i]].store(1, std::memory_order_relaxed);
      }
    }
  });
  return {used.begin(), used.end()};
}

}  // namespace rgbdseg::merge
