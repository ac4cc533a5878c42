// The arrays' names are those of Model.to_arrays in Python. Only the shipped file is ever read here, so
// checking files and upgrading old ones stay there.
#include "library/shipped_model.hpp"

#include <cstring>
#include <map>
#include <stdexcept>
#include <string>

namespace rgbdseg {
namespace {

// As NumPy stores it. `kind` is its letter for the type, and `size` the bytes of an item.
struct StoredArray {
  char kind;
  int size, rows, columns;
  bool by_columns;
  const unsigned char* bytes;

  const unsigned char* item(int row, int column) const {
    return bytes + size * (by_columns ? column * rows + row : row * columns + column);
  }

  // The file is little-endian, like every machine that rgbdseg runs on.
  template <class T>
  T read(int row, int column) const {
    T value;
    std::memcpy(&value, item(row, column), sizeof value);
    return value;
  }

  float number(int row = 0, int column = 0) const {
    if (kind != 'f') return *item(row, column);  // the integers are all small
    return size == 4 ? read<float>(row, column) : static_cast<float>(read<double>(row, column));
  }

  std::vector<float> column(int index) const {
    std::vector<float> values;
    for (int row = 0; row < rows; ++row) values.push_back(number(row, index));
    return values;
  }

  // ASCII, in four bytes a letter.
  std::vector<std::string> names() const {
    std::vector<std::string> texts(rows);
    for (int row = 0; row < rows; ++row)
      for (int at = 0; at < size && item(row, 0)[at]; at += 4)
        texts[row] += static_cast<char>(item(row, 0)[at]);
    return texts;
  }

  // The last column holds the biases.
  merge::Layer layer() const {
    merge::Layer layer{columns - 1, rows, {}, column(columns - 1)};
    for (int row = 0; row < rows; ++row)
      for (int input = 0; input < layer.inputs; ++input) layer.weights.push_back(number(row, input));
    return layer;
  }
};

#include "objects_arrays.inc"  // stored_arrays()

merge::Model assemble() {
  std::map<std::string, StoredArray> unread = stored_arrays();
  const auto take = [&](const std::string& name) {
    const StoredArray array = unread.at(name);
    unread.erase(name);
    return array;
  };
  merge::Model model;
  model.cell = static_cast<int>(take("cell").number());
  model.second_look = take("second_look").number() != 0;
  model.schedule.early = take("schedule_early").column(0);
  model.schedule.growing = take("schedule_growing").column(0);
  model.schedule.joining = take("schedule_joining").column(0);

  const std::array<std::string, merge::kStages> stages{"seed_", "grow_",    "support_", "thing_",
                                                       "join_", "verdict_", "pixel_"};
  for (int stage = 0; stage < merge::kStages; ++stage) {
    std::vector<merge::Layer> layers;
    for (std::string name; unread.count(name = stages[stage] + std::to_string(layers.size()));)
      layers.push_back(take(name).layer());
    merge::bind_network(model, static_cast<merge::Stage>(stage), take(stages[stage] + "features").names(),
                        layers);
  }

  for (const char* name : {"version", "kind"}) unread.erase(name);
  if (!unread.empty())
    throw std::logic_error("shipped_model.cpp does not read the model's array " + unread.begin()->first);
  return model;
}

}  // namespace

const merge::Model& shipped_model() {
  static const merge::Model model = assemble();
  return model;
}

}  // namespace rgbdseg
