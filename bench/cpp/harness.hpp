// What the benchmark binaries share: a frame to work on, and a stopwatch.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <vector>

#include "grid/buffer.hpp"
#include "grid/dispatch.hpp"

namespace rgbdseg::bench {

// Coloured balls over a slanted floor, with a Kinect's depth steps, noise and shadows.
struct Scene {
  Scene(int width, int height) : color(width, height), depth(width, height), mask(width, height) {
    const float focal = 525.f * width / 640;
    frame = {color, depth, {focal, focal, width / 2.f, height / 2.f}};
    std::fill(mask.pixels.begin(), mask.pixels.end(), 1);
    std::mt19937 random(1);
    const auto between = [&](float low, float high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    for (int i = 0; i < depth.size(); ++i) {
      color[i] = {150, 130, 110};
      depth[i] = 1 / (0.7f + 0.8f * (i / width) / height);
    }
    for (int ball = 0; ball < 25; ++ball) {
      const float cx = between(0.1f, 0.9f) * width, cy = between(0.15f, 0.85f) * height;
      const auto paint = [&] { return static_cast<uint8_t>(between(20, 230)); };
      draw_ball(cx, cy, between(0.03f, 0.08f) * width, {paint(), paint(), paint()});
    }
    for (int i = 0; i < depth.size(); ++i) {
      depth[i] = 348 / std::round(348 / depth[i] + between(-0.4f, 0.4f));
      for (uint8_t* value : {&color[i].r, &color[i].g, &color[i].b})
        *value += static_cast<int>(between(0, 6));
    }
  }

  Raster<Rgb> color;
  Raster<float> depth;
  Raster<uint8_t> mask;
  Frame frame;

 private:
  void draw_ball(float cx, float cy, float radius, Rgb paint) {
    const float floor = 1 / (0.7f + 0.8f * cy / depth.height), metres = floor / frame.camera.fx;
    for (int y = 0; y < depth.height; ++y) {
      for (int x = 0; x < depth.width; ++x) {
        const float inside = radius * radius - (x - cx) * (x - cx) - (y - cy) * (y - cy);
        const float z = floor - metres * (radius + std::sqrt(std::max(inside, 0.f)));
        if (inside > 0 && !(z > depth(x, y))) {
          color(x, y) = paint;
          depth(x, y) = z;
        } else if (inside <= 0 && std::hypot(x - cx + radius / 12, y - cy) < radius) {
          depth(x, y) = std::numeric_limits<float>::quiet_NaN();
        }
      }
    }
  }
};

// The arguments [WIDTH HEIGHT [THREADS]].
struct Options {
  Options(int argc, char** argv) {
    if (argc > 2) width = std::atoi(argv[1]), height = std::atoi(argv[2]);
    if (argc > 3) threads = std::atoi(argv[3]);
    if (argc == 2 || width < 1 || height < 1 || threads < 1) {
      std::fprintf(stderr, "usage: %s [WIDTH HEIGHT [THREADS]]\n", argv[0]);
      std::exit(2);
    }
    std::printf("%dx%d, %d threads, %s\n", width, height, threads, instruction_set_name());
  }
  int width = 640, height = 480, threads = 2;
};

// Prints and returns the median time of `work`, in milliseconds.
template <class F>
double report(const char* name, int runs, const F& work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  std::printf("%-32s %10.2f ms\n", name, times[runs / 2]);
  return times[runs / 2];
}

}  // namespace rgbdseg::bench
