// Segments one frame. It reads and writes binary Netpbm files, so that it needs no image library.
#include <fstream>
#include <iostream>
#include <rgbdseg/rgbdseg.hpp>
#include <stdexcept>
#include <string>

namespace {

struct Picture {
  int width = 0, height = 0;
  std::vector<uint8_t> bytes;
};

Picture read_picture(const std::string& path, const std::string& magic, int most, size_t bytes_per_pixel) {
  std::ifstream file(path, std::ios::binary);
  Picture picture;
  std::string stated_magic;
  int stated_most = 0;
  (file >> stated_magic >> picture.width >> picture.height >> stated_most).ignore();
  picture.bytes.assign(std::istreambuf_iterator<char>(file), {});
  if (stated_magic != magic || stated_most != most ||
      picture.bytes.size() != bytes_per_pixel * picture.width * picture.height)
    throw std::runtime_error(path + " must be a " + magic + " file with values up to " +
                             std::to_string(most));
  return picture;
}

void write_ids(const std::string& path, const Picture& like, const std::vector<int32_t>& ids) {
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << like.width << ' ' << like.height << "\n65535\n";
  for (const int32_t id : ids) file.put(static_cast<char>(id >> 8)).put(static_cast<char>(id));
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
  std::vector<uint16_t> millimetres;
  for (size_t i = 0; i < depth.bytes.size(); i += 2)
    millimetres.push_back(depth.bytes[i] << 8 | depth.bytes[i + 1]);

  rgbdseg::Images images;
  images.width = color.width;
  images.height = color.height;
  images.color = {color.bytes.data()};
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
