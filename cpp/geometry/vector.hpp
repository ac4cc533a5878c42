// Vectors and symmetric matrices in three dimensions.
#pragma once

#include <cmath>

namespace rgbdseg {

template <class T>
struct Vector3 {
  T x = 0, y = 0, z = 0;

  template <class U>
  Vector3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }
  Vector3& operator+=(Vector3 other) { return *this = *this + other; }

  friend Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend T dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend T length(Vector3 a) { return std::sqrt(dot(a, a)); }
  // Zero stays zero.
  friend Vector3 unit(Vector3 a) {
    return a * (1 / std::sqrt(dot(a, a) + T(sizeof(T) > 4 ? 1e-200 : 1e-30)));
  }
};

using Float3 = Vector3<float>;
using Double3 = Vector3<double>;

template <class T>
struct Symmetric3 {
  T xx = 0, xy = 0, xz = 0, yy = 0, yz = 0, zz = 0;

  static Symmetric3 outer(Vector3<T> v, T weight = 1) {
    const Vector3<T> w = v * weight;
    return {w.x * v.x, w.x * v.y, w.x * v.z, w.y * v.y, w.y * v.z, w.z * v.z};
  }
  static Symmetric3 diagonal(T value) { return {value, 0, 0, value, 0, value}; }

  template <class U>
  Symmetric3<U> as() const {
    return {U(xx), U(xy), U(xz), U(yy), U(yz), U(zz)};
  }
  T trace() const { return xx + yy + zz; }
  // vᵀMv: for a covariance, the variance along a unit vector.
  T along(Vector3<T> v) const { return dot(v, *this * v); }
  // The inverse times the determinant.
  Symmetric3 adjugate() const {
    return {yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy,
            xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy};
  }
  Symmetric3& operator+=(const Symmetric3& other) { return *this = *this + other; }

  friend Symmetric3 operator+(const Symmetric3& a, const Symmetric3& b) {
    return {a.xx + b.xx, a.xy + b.xy, a.xz + b.xz, a.yy + b.yy, a.yz + b.yz, a.zz + b.zz};
  }
  friend Symmetric3 operator*(const Symmetric3& m, T s) {
    return {m.xx * s, m.xy * s, m.xz * s, m.yy * s, m.yz * s, m.zz * s};
  }
  friend Vector3<T> operator*(const Symmetric3& m, Vector3<T> v) {
    return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
            m.xz * v.x + m.yz * v.y + m.zz * v.z};
  }
};

// Weighted sums of points, in double because a plane's thickness is a millionth of its extent squared.
struct PointMoments {
  double weight = 0;
  Double3 sum;
  Symmetric3<double> squares;

  void add(Float3 point, double count) {
    weight += count;
    sum += point.as<double>() * count;
    squares += Symmetric3<double>::outer(point.as<double>(), count);
  }
  void add(const PointMoments& other) {
    weight += other.weight;
    sum += other.sum;
    squares += other.squares;
  }
  Double3 mean() const { return sum * (1 / (weight + 1e-30)); }
  Symmetric3<double> covariance() const {
    return squares * (1 / (weight + 1e-30)) + Symmetric3<double>::outer(mean(), -1);
  }
};

// The normal of the plane through points of this covariance, by one inverse iteration. It stays at
// `guess` where they spread less than `resolution`, and moves to the least-squares normal beyond.
inline Float3 fitted_normal(const Symmetric3<double>& covariance, Float3 guess, double resolution) {
  const auto padded = covariance + Symmetric3<double>::diagonal(resolution * resolution);
  return unit(padded.adjugate() * guess.as<double>()).as<float>();
}

}  // namespace rgbdseg
