#include "merge/paint.hpp"

#include "grid/sieve.hpp"
#include "merge/boundary_pixels.hpp"

namespace rgbdseg::merge {
namespace {

// Grid pixels near a boundary, waiting to be judged together.
class BoundaryPainter {
 public:
  BoundaryPainter(const Graph& graph, const int32_t* segment_of, const Frame& frame,
                  const Classifier& classifier, Image<int32_t> labels)
      : graph_(graph),
        surface_(graph.scene.surface),
        segment_of_(segment_of),
        frame_(frame),
        classifier_(classifier),
        labels_(labels) {
    lanes_.waviness = surface_.has_depth ? 500 * surface_.waviness : -1.f;
  }

  // `vote` is how far the neighbourhood favours the rival, and (dx, dy) is its gradient.
  void add(int x, int y, int own, int rival, float vote, float dx, float dy) {
    const int l = count_++;
    lanes_.x[l] = x, lanes_.y[l] = y, lanes_.vote[l] = vote, lanes_.dx[l] = dx, lanes_.dy[l] = dy;
    lanes_.normal.set(l, surface_.pixels(x, y).normal);
    lanes_.grid_color.set(l, surface_.pixels(x, y).color);
    for (int row = y * surface_.stride; row < std::min((y + 1) * surface_.stride, labels_.height); ++row) {
      prefetch(&frame_.color(x * surface_.stride, row), 1);
      prefetch(&frame_.depth(x * surface_.stride, row), 1);
    }
    lanes_.behind[l] = surface_.behind(x, y);
    const float reach = 2.4f / (greater(std::abs(dx), std::abs(dy)) + 1e-6f);
    const int step_x = static_cast<int>(dx * reach), step_y = static_cast<int>(dy * reach);
    set(lanes_.options[0], l, own, x - step_x, y - step_y);
    set(lanes_.options[1], l, rival, x + step_x, y + step_y);
    if (const Hints* hints = graph_.scene.hints) {
      Row row(hinted_, l);
      hints->describe_pixel(hints->at(x, y), graph_.regions[graph_.region_of[own]].hint,
                            graph_.regions[graph_.region_of[rival]].hint, row);
    }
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
    option.inner_color.set(l, surface_.pixels(x, y).color);
    option.inner_inverse_depth[l] = surface_.pixels(x, y).inverse_depth;
    option.texture[l] = m.texture, option.thickness[l] = shape.thickness,
    option.objectness[l] = graph_.regions[region].objectness();
    option.label[l] = segment_of_[macropixel] + 1, option.region[l] = region;
  }

  // Decides one frame pixel of each grid pixel.
  void decide(int column, int row) {
    const int stride = surface_.stride;
    Subject subjects[kBatch];
    for (int l = 0; l < count_; ++l) {
      const int pixel = std::min(lanes_.y[l] * stride + row, labels_.height - 1) * labels_.width +
                        std::min(lanes_.x[l] * stride + column, labels_.width - 1);
      subjects[l] = {lanes_.options[0].region[l], lanes_.options[1].region[l], pixel};
      const Rgb value = frame_.color[pixel];
      lanes_.rgb.x[l] = value.r, lanes_.rgb.y[l] = value.g, lanes_.rgb.z[l] = value.b;
      lanes_.depth[l] = frame_.depth[pixel];
    }
    lanes_.offset_x = (column + 0.5f) / stride - 0.5f, lanes_.offset_y = (row + 0.5f) / stride - 0.5f;
    Batch batch;
    describe_lanes(batch, 0, [&](int l, Row& features) { lanes_.describe(surface_, l, features); });
    const Network& network = classifier_.network;
    std::memcpy(batch.values[network.first_hint], hinted_.values,
                sizeof(Lanes) * (network.features - network.first_hint));
    classifier_.evaluate(batch, subjects, count_);
    for (int l = 0; l < count_; ++l)
      labels_[subjects[l].pixel] = lanes_.options[batch.values[0][l] > 0].label[l];
  }

  const Graph& graph_;
  const Surface& surface_;
  const int32_t* segment_of_;
  const Frame& frame_;
  const Classifier& classifier_;
  Image<int32_t> labels_;
  int count_ = 0;
  BoundaryBatch lanes_{};
  Batch hinted_;  // the features from hints, which are the same for all pixels of a grid pixel
};

// Neighbours within two pixels, the nearest last.
constexpr int kAround[12][2] = {{-2, 0}, {2, 0}, {0, -2}, {0, 2}, {-1, -1}, {1, -1},
                                {-1, 1}, {1, 1}, {-1, 0}, {1, 0}, {0, -1},  {0, 1}};

// Columns of the grid, which are none if `begin` is not below `end`.
struct Span {
  int begin, end;
};

// Segments are odd for objects.
Span find_objects(const int32_t* segments, int width) {
  int begin = width, end = 0;
  for (int x = 0; x < width; ++x) {
    const int object = -(segments[x] & 1);
    begin = std::min(begin, x | (~object & 0x7fffffff)), end = std::max(end, (x + 1) & object);
  }
  return {begin, end};
}

// The columns of a row that may have an object within two pixels, given the objects of each row.
Span near_objects(const Buffer<Span>& objects, int y, int width) {
  Span all = objects[y];
  for (int row = std::max(y - 2, 0); row < std::min(y + 3, static_cast<int>(objects.size())); ++row)
    all = {std::min(all.begin, objects[row].begin), std::max(all.end, objects[row].end)};
  return all.begin < all.end ? Span{std::max(all.begin - 2, 0), std::min(all.end + 2, width)} : all;
}

// For `count` pixels of a row, the offset of the nearest one in another segment, or 0. A boundary between two
// pieces of background is not worth placing.
void find_rivals(const int32_t* row, int pitch, int count, int32_t* offsets) {
  RGBDSEG_SIMD
  for (int x = 0; x < count; ++x) {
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

// Inlined with a constant stride, it vectorises.
void widen(const int32_t* codes, int width, int stride, int32_t* labels) {
  for (int x = 0; x < width; ++x) {
    for (int i = 0; i < stride; ++i) labels[x * stride + i] = codes[x] >> 1;
  }
}

// Pixels are judged one by one, which leaves specks. One that three of its neighbours outvote gives way.
void remove_specks(Image<int32_t> labels, int begin, int end, Span columns) {
  const int width = labels.width, first = std::max(columns.begin, 1), last = std::min(columns.end, width - 1);
  const Buffer<int32_t> old(width);
  for (int y = begin; y < end && first < last; ++y) {
    int32_t* row = labels.row(y);
    std::copy(row + first - 1, row + last + 1, &old[first - 1]);
    const int32_t *own = old.data(), *above = y > begin ? row - width : own,
                  *below = y + 1 < end ? row + width : own;
    RGBDSEG_SIMD
    for (int x = first; x < last; ++x) {
      const int up = above[x], down = below[x], left = own[x - 1], right = own[x + 1], self = own[x];
      const int vertical = (up == down) & ((left == up) | (right == up)) & (up > 0) ? up : self;
      row[x] = (left == right) & ((up == left) | (down == left)) & (left > 0) ? left : vertical;
    }
  }
}

}  // namespace

void paint_labels(const Graph& graph, const int32_t* segment_of, const Frame& frame,
                  Image<const uint8_t> mask, const Classifier& classifier, Image<int32_t> labels,
                  ThreadPool& pool) {
  const Macropixels& macropixels = graph.scene.macropixels;
  const int stride = graph.scene.surface.stride, width = macropixels.index.width,
            height = macropixels.index.height;
  Buffer<int32_t> codes(macropixels.size() + 1, 0);
  for (int i = 0; i < macropixels.size(); ++i) {
    if (segment_of[i] >= 0)
      codes[i + 1] =
          2 * (segment_of[i] + 1) + (graph.regions[graph.region_of[i]].objectness() > kObjectThreshold);
  }
  const Plane<int32_t> segments(width, height);
  const Buffer<Span> objects(height);
  pool.for_ranges(height, 2 * kRowsPerTask, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      const int32_t *index = macropixels.index.row(y), *code_of = codes.data() + 1;
      int32_t* row = segments.row(y);
      for (int x = 0, count = width; x < count; ++x) row[x] = code_of[index[x]];
      segments.fill_margin(y, 0);
      objects[y] = find_objects(row, width);
    }
  });

  pool.for_ranges(height, kRowsPerTask, [&](int begin, int end) {
    const int last_row = std::min(end * stride, labels.height);
    const Buffer<int32_t> wide(static_cast<size_t>(width) * stride), offsets(width);
    const Sieve sieve(width);
    // Elsewhere, whole grid pixels have one label, which makes a speck only if the stride is 1.
    Span judged = stride == 1 ? Span{0, width} : Span{width, 0};
    BoundaryPainter boundary(graph, segment_of, frame, classifier, labels);
    for (int y = begin; y < end; ++y) {
      const int32_t *row = segments.row(y), *index = macropixels.index.row(y);
      stride == 2 ? widen(row, width, 2, wide.data()) : widen(row, width, stride, wide.data());
      for (int fine = y * stride; fine < std::min((y + 1) * stride, last_row); ++fine)
        std::copy_n(wide.data(), labels.width, labels.row(fine));
      const auto [first, last] = near_objects(objects, y, width);
      if (first >= last) continue;
      judged = {std::min(judged.begin, first), std::max(judged.end, last)};
      find_rivals(row + first, segments.pitch, last - first, &offsets[first]);
      for (const int x : sieve(first, last, [offset = offsets.data()](int x) { return offset[x] != 0; })) {
        const Float3 votes = count_votes(row + x, segments.pitch, row[x + offsets[x]]);
        boundary.add(x, y, index[x], index[x + offsets[x]], votes.z, votes.x, votes.y);
      }
    }
    boundary.flush();
    remove_specks(labels, begin * stride, last_row, {judged.begin * stride, judged.end * stride});

    if (is_unmasked(mask, begin * stride, last_row)) return;
    int32_t* label = labels.row(begin * stride);
    const uint8_t* inside = mask.row(begin * stride);
    for (int i = 0, size = (last_row - begin * stride) * labels.width; i < size; ++i)
      label[i] = inside[i] ? label[i] : 0;
  });
}

}  // namespace rgbdseg::merge
