// Segments one frame. It reads and writes binary Netpbm files, so that it needs no image library.
#include <fstream>
#include <iostream>
#include <rgbdseg/rgbdseg.hpp>
#include <sstream>
#include <stdexcept>
#include <string>

namespace {

struct Picture {
  int width = 0, height = 0;
  std::string bytes;
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(bytes.data()); }
};

Picture read_picture(const std::string& path, const std::string& magic, int most, size_t bytes_per_pixel) {
  std::ifstream file(path, std::ios::binary);
  Picture picture;
  std::string stated_magic;
  int stated_most = 0;
  (file >> stated_magic >> picture.width >> picture.height >> stated_most).ignore();
  std::ostringstream rest;
  rest << file.rdbuf();
  picture.bytes = rest.str();
  if (stated_magic != magic || stated_most != most ||
      picture.bytes.size() != bytes_per_pixel * picture.width * picture.height)
    throw std::runtime_error(path + " must be a " + magic + " file with values up to " +
                             std::to_string(most));
  return picture;
}

void write_ids(const std::string& path, const Picture& like, const std::vector<int32_t>& ids) {
  std::string bytes(2 * ids.size(), 0);
  for (size_t i = 0; i < ids.size(); ++i)
    bytes[2 * i] = static_cast<char>(ids[i] >> 8), bytes[2 * i + 1] = static_cast<char>(ids[i]);
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << like.width << ' ' << like.height << "\n65535\n" << bytes;
  if (!file.flush()) throw std::runtime_error(path + " cannot be written");
}

}  // namespace

int main(int count, char** words) try {
  if (count != 9) {
    std::cerr << "usage: segment_files COLOR.ppm MILLIMETRES.pgm FX FY CX CY LABELS.pgm OBJECTS.pgm\n";
    return 2;
  }
  const Picture color = read_picture(words[1], "P6", 255, 3), depth = read_picture(words[2], "P5", 65535, 2);
  if (depth.width != color.width || depth.height != color.height)
    throw std::runtime_error("the two images must have one size");
  std::vector<uint16_t> millimetres(depth.bytes.size() / 2);
  for (size_t i = 0; i < millimetres.size(); ++i)
    millimetres[i] = depth.data()[2 * i] << 8 | depth.data()[2 * i + 1];

  rgbdseg::Images images;
  images.width = color.width;
  images.height = color.height;
  images.color = {color.data()};
  images.units = {millimetres.data()};
  const rgbdseg::Camera camera{std::stof(words[3]), std::stof(words[4]), std::stof(words[5]),
                               std::stof(words[6])};
  const rgbdseg::Segmentation result = rgbdseg::segment(images, camera);

  write_ids(words[7], color, result.labels);
  write_ids(words[8], color, result.objects);
  for (size_t id = 0; id < result.is_object.size(); ++id)
    if (result.is_object[id])
      std::cout << "object " << id << ": confidence " << result.confidence[id] << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
