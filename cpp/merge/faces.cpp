#include "merge/faces.hpp"

#include <algorithm>

#include "grid/union_find.hpp"

namespace rgbdseg::merge {
namespace {

struct Face {
  float area, flat_area;
  Float3 normal, color;  // sums
};

// Where there is no depth at all, colour stands in for the normal.
float difference(const Face& a, const Face& b, bool by_color) {
  if (by_color) return length(a.color * (1 / a.area) - b.color * (1 / b.area)) / 60;
  return length(unit(a.normal) - unit(b.normal));
}

}  // namespace

std::vector<int32_t> split_faces(const Macropixels& macropixels, const std::vector<Buffer<Border>>& bands,
                                 const std::vector<uint8_t>& split, float limit, int32_t* region_of) {
  const int count = macropixels.size();
  const bool by_color = std::all_of(macropixels.items.begin(), macropixels.items.end(),
                                    [](const Macropixel& m) { return m.solid == 0; });
  UnionFind sets(count);
  std::vector<Face> faces(count);
  std::vector<int> first_of_region(split.size(), -1);
  for (int i = 0; i < count; ++i) {
    const Macropixel& m = macropixels.items[i];
    faces[i] = {m.area, by_color ? m.area : m.solid * (m.bend < kFlatBend), m.normal * m.solid,
                m.color * m.area};
    if (region_of[i] < 0 || split[region_of[i]]) continue;
    int& first = first_of_region[region_of[i]];
    first = first < 0 ? i : sets.unite(first, i);
  }

  struct Link {
    int a, b;
    float difference;
  };
  std::vector<Link> links;
  for (const auto& band : bands) {
    for (const Border& border : band) {
      const int a = border.a, b = border.b;
      if (region_of[a] == region_of[b] && split[region_of[a]])
        links.push_back({a, b, difference(faces[a], faces[b], by_color)});
    }
  }
  std::stable_sort(links.begin(), links.end(),
                   [](const Link& a, const Link& b) { return a.difference < b.difference; });
  const auto merge_where = [&](const auto& belong_together) {
    for (const Link& link : links) {
      const int a = sets.find(link.a), b = sets.find(link.b);
      const Face p = faces[a], q = faces[b];
      if (a != b && belong_together(p, q))
        faces[sets.unite_roots(a, b)] = {p.area + q.area, p.flat_area + q.flat_area, p.normal + q.normal,
                                         p.color + q.color};
    }
  };
  for (const float share : {0.5f, 1.f, 1.f})
    merge_where([&](const Face& a, const Face& b) { return difference(a, b, by_color) < share * limit; });
  // Rounded edges and holes are no faces. Two real faces are never joined through one.
  const float least = 3.f * macropixels.cell * macropixels.cell;
  merge_where([&](const Face& a, const Face& b) { return lesser(a.flat_area, b.flat_area) < least; });

  std::vector<int32_t> number(count, -1), parents;
  for (int i = 0; i < count; ++i) {
    if (region_of[i] < 0) continue;
    int32_t& face = number[sets.find(i)];
    if (face < 0) face = static_cast<int32_t>(parents.size()), parents.push_back(region_of[i]);
    region_of[i] = face;
  }
  return parents;
}

}  // namespace rgbdseg::merge
