#include "merge/layout.hpp"

namespace rgbdseg::merge {

Layout::Layout(const Graph& graph) : graph_(graph), ledges_(graph.size()) {
  const Support& support = graph.scene.support;
  const Surface& surface = graph.scene.surface;
  ImageMoments image;
  PointMoments points;
  for (int r = 0; r < graph.size(); ++r) {
    const Region& region = graph.regions[r];
    const Shape& shape = graph.shapes[r];
    const double weight = square(square(region.objectness())) * std::sqrt(region.area()), x = shape.ellipse.x,
                 y = shape.ellipse.y;
    image.add({weight, weight * x, weight * y, weight * x * x, 0, weight * y * y});
    points.add(shape.centre, static_cast<float>(weight) * shape.solid);
    log_area_ += static_cast<float>(weight) * rough_log2(region.area());
    object_area_ += region.sums[Region::kObjectness];
  }
  weight_ = static_cast<float>(image.area);
  x_ = surface.width / 2.f, y_ = surface.height / 2.f, centre_ = support.centre;
  if (weight_ > 1) {
    const Ellipse crowd(image);
    x_ = crowd.x, y_ = crowd.y, image_spread_ = std::sqrt(greater(crowd.xx + crowd.yy, 0));
    log_area_ /= weight_;
  }
  if (points.weight > 1) {
    centre_ = points.mean().as<float>();
    spread_ = std::sqrt(greater(static_cast<float>(points.covariance().trace()), 0));
  }

  for (const Border& border : graph.borders) {
    for (const auto& [own, other] : {std::pair(border.a, border.b), std::pair(border.b, border.a)}) {
      const Shape &shape = graph.shapes[own], &under = graph.shapes[other];
      if (shape.solid == 0 || dot(under.normal, support.up) < 0.9f) continue;
      const float contact = border.sums[kLength] * (1 - graph.regions[other].objectness());
      Ledge& ledge = ledges_[own];
      ledge.contact += contact, ledge.height += contact * support.height(under.centre);
      ledge.area += contact * rough_log2(graph.regions[other].area() / graph.regions[own].area());
    }
  }
}

Layout::Sight Layout::look(float x, float y) const {
  const Macropixels& all = graph_.scene.macropixels;
  if (!(x >= 0 && y >= 0 && x < all.index.width && y < all.index.height)) return {-1, nullptr};
  const int index = all.index(static_cast<int>(x), static_cast<int>(y));
  return index < 0 ? Sight{-1, nullptr} : Sight{graph_.region_of[index], &all.items[index]};
}

// The support's outline says little when it is crowded or not convex, so look where the region would stand.
template <class AnyRow>
void Layout::describe_foot(int r, AnyRow& row) const {
  const Support& support = graph_.scene.support;
  const Pinhole camera = graph_.scene.surface.camera;
  const Shape& shape = graph_.shapes[r];
  const Float3 foot = shape.centre - support.up * support.height(shape.centre);
  const float radius = 1.5f * std::sqrt(greater(shape.covariance.trace(), 0)) + 0.02f;
  float on = 0, below = 0, object = 0, wall = 0, unseen = 0;
  for (int d = 0; d < kDirections && shape.solid > 0 && support.found; ++d) {
    const Float3 at = foot + support.direction(d) * radius;
    const float per_depth = 1 / greater(at.z, 1e-3f);
    const auto [region, m] =
        look(camera.cx + camera.fx * at.x * per_depth, camera.cy + camera.fy * at.y * per_depth);
    if (region < 0 || m->solid == 0) {
      unseen += region < 0;
      continue;
    }
    const float height = support.height(m->point), margin = 3 * shape.tolerance + 0.006f;
    const float objectness = graph_.regions[region].objectness();
    on += std::abs(height) <= margin, below += height < -margin;
    object += (height > margin) * objectness, wall += (height > margin) * (1 - objectness);
  }
  row.group("foot", "Eight places in the support's plane, around the region's foot");
  row("on", 0.4f, on, "at how many the support is seen");
  row("below", 0.6f, below, "at how many something lower is seen");
  row("object", 0.4f, object, "how many are hidden by objects");
  row("wall", 0.4f, wall, "how many are hidden by other things");
  row("unseen", 0.4f, unseen, "how many are out of view");
}

template <class AnyRow>
void Layout::describe_way_in(int r, AnyRow& row) const {
  const Support& support = graph_.scene.support;
  const Ellipse& from = graph_.shapes[r].ellipse;
  float on = 0, object = 0, other = 0, highest = 0, lowest = 0;
  for (int step = 0; step < kSightSteps; ++step) {
    const float share = (step + 0.5f) / kSightSteps;
    const auto [region, m] = look(from.x + (x_ - from.x) * share, from.y + (y_ - from.y) * share);
    if (region < 0 || region == r) continue;
    const float objectness = graph_.regions[region].objectness(), flat = graph_.shapes[region].on_support;
    const float height = (m->solid > 0) * (1 - objectness) * support.height(m->point);
    on += flat, object += objectness, other += (1 - flat) * (1 - objectness);
    highest = greater(highest, height), lowest = lesser(lowest, height);
  }
  row.group("way_in", "Twelve places on the line from the region to the middle of the objects");
  row("support", 0.25f, on, "how many show the support");
  row("object", 0.25f, object, "how many show other objects");
  row("other", 0.5f, other, "how many show other background");
  row("highest", 20, highest, "the height of the highest background");
  row("lowest", 20, lowest, "the height of the lowest background");
}

template <class AnyRow>
void Layout::describe(int r, AnyRow& row) const {
  const Region& region = graph_.regions[r];
  const Shape& shape = graph_.shapes[r];
  const Surface& surface = graph_.scene.surface;
  describe_foot(r, row);
  describe_way_in(r, row);

  const float known = weight_ > 1, distance = shape.solid * length(shape.centre - centre_);
  const float image_distance = std::sqrt(square(shape.ellipse.x - x_) + square(shape.ellipse.y - y_));
  row.group("crowd", "The region among the objects so far");
  row("known", 1, known, "whether there are any");
  row("view_share", 5, std::sqrt(object_area_ / (surface.width * surface.height)),
      "the root of their share of the view");
  row("own_share", 3, region.sums[Region::kObjectness] / (object_area_ + 1), "its share of their area");
  row("log_size", 0.5f, known * (rough_log2(region.area()) - log_area_),
      "log2 of its area over a typical one's");
  row("distance", 4, distance, "its distance from their middle");
  row("remoteness", 1, distance / (spread_ + 0.03f), "that distance over their spread");
  row("image_remoteness", 1, image_distance / (image_spread_ + 0.05f * surface.width),
      "the same in the image");

  const Ledge& ledge = ledges_[r];
  const float per_contact = 1 / (ledge.contact + 0.01f), height = ledge.height * per_contact,
              rests = ledge.contact > 1;
  row.group("ledge", "The level background beside the region");
  row("contact", 4, ledge.contact / greater(region.sums[Region::kPerimeter], 1), "its share of the outline");
  row("log_size", 0.4f, ledge.area * per_contact, "log2 of its area over the region's");
  row("under_bottom", 60, rests * (-region.reach[Reach::kBottom] - height),
      "how far it is under the region's bottom");
  row("under_top", 40, rests * (region.reach[Reach::kTop] - height), "how far it is under the region's top");
}

template void Layout::describe(int, Row&) const;
template void Layout::describe(int, FeatureList&) const;

}  // namespace rgbdseg::merge
