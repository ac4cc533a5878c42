#include "picks/picks.hpp"

namespace rgbdseg::picks {
namespace {

constexpr int kStarts = 20, kStartsPerPick = 4, kSpareTries = 5, kMoves = 2;
constexpr float kLeastKept = 0.9f;  // of the quality in a move, since estimates are noisy

float square(float value) { return value * value; }

// Rates the seats of one object.
class Rater {
 public:
  Rater(const std::vector<Sample>& samples, Float3 up, float radius) : up_(up), radius_(radius) {
    for (const Sample& sample : samples) centre_ += sample.point * (1.f / samples.size());
    for (const Sample& sample : samples) spread_ += square(length(sample.point - centre_)) / samples.size();
  }

  Pick operator()(int object, const Seat& seat) const {
    const float flatness = 1 / (1 + square(seat.roughness / (0.001f + 0.1f * radius_)));
    // Too little room still counts for something, so that an estimate can move to where there is more.
    const float room = seat.room / radius_, most = most_room(radius_) / radius_;
    const float roominess = room > 1 ? (1 - 0.9f / room) / (1 - 0.9f / most) : 0.1f * room;
    const float level = std::max(dot(seat.normal, up_), 0.f), facing = -dot(seat.normal, unit(seat.point));
    const float ease = 0.3f + 0.35f * level + 0.35f * facing;
    const float balance = 1 / (1 + 0.25f * square(length(seat.point - centre_)) / spread_);
    const float plainness = 1 / (1 + 2 * seat.mottling);  // depth misses a seam between flush cartons
    const float quality = flatness * roominess * ease * balance * plainness;
    return {object, seat, flatness, quality > 0 ? std::min(quality, 1.f) : 0};
  }

 private:
  Float3 up_, centre_;
  float radius_, spread_ = 1e-6f;
};

void sort_best_first(std::vector<Pick>& picks) {
  std::stable_sort(picks.begin(), picks.end(),
                   [](const Pick& a, const Pick& b) { return a.quality > b.quality; });
}

bool is_near_any(const Seat& seat, const std::vector<Pick>& picks, float distance) {
  const auto is_near = [&](const Pick& pick) { return length(pick.seat.point - seat.point) < distance; };
  return std::any_of(picks.begin(), picks.end(), is_near);
}

// Towards the middle of its face, for as long as that is no worse.
Pick centred(const Scene& scene, Pick pick, const Rater& rate, float radius) {
  const int id = scene.labels(pick.seat.pixel.x, pick.seat.pixel.y);
  for (int move = 0; move < kMoves; ++move) {
    Pixel next = pick.seat.roomier;
    if (!scene.shows(id, next) || !(scene.read(id, next) > 0)) break;
    const auto seat = estimate_seat(scene, next, radius);
    if (!seat || seat->room < pick.seat.room) break;
    const Pick moved = rate(pick.object, *seat);
    if (moved.quality < kLeastKept * pick.quality) break;
    pick = moved;
  }
  return pick;
}

std::vector<Pick> picks_on(const Scene& scene, const std::vector<Sample>& samples, float radius, int most) {
  const Rater rate(samples, scene.up, radius);
  std::vector<Pick> estimates, tried, verified;
  const int starts = std::min(ceil_div(static_cast<int>(samples.size()), 2), kStarts + kStartsPerPick * most);
  for (int k = 0; k < starts; ++k) {
    // One in each equal run of the samples, at uneven places, or they could all fall in one column.
    const double place = (k + std::fmod(0.618034 * k, 1.0)) / starts;
    const Sample& sample = samples[static_cast<size_t>(place * samples.size())];
    if (const auto seat = estimate_seat(scene, sample.pixel, radius))
      estimates.push_back(rate(sample.object, *seat));
  }
  sort_best_first(estimates);
  for (const Pick& estimate : estimates) {
    if (static_cast<int>(tried.size()) == most + kSpareTries || static_cast<int>(verified.size()) > most)
      break;
    if (is_near_any(estimate.seat, tried, radius) || is_near_any(estimate.seat, verified, 2 * radius))
      continue;
    tried.push_back(estimate);
    // Later picks are wanted elsewhere, so they stay put where the middle is taken.
    Seat seat = centred(scene, estimate, rate, radius).seat;
    if (is_near_any(seat, verified, 2 * radius)) seat = estimate.seat;
    if (const auto sure = verify_seat(scene, seat, radius)) verified.push_back(rate(estimate.object, *sure));
  }
  sort_best_first(verified);
  verified.resize(std::min<size_t>(verified.size(), most));
  return verified;
}

}  // namespace

std::vector<Pick> find_picks(const Scene& scene, const Samples& samples, float radius, int per_object,
                             ThreadPool& pool) {
  std::vector<std::vector<Pick>> found(per_object > 0 ? samples.inner.size() : 0);
  pool.for_each(static_cast<int>(found.size()), [&](int object) {
    found[object] = picks_on(scene, samples.inner[object], radius, per_object);
  });
  std::vector<Pick> picks;
  for (const auto& own : found) picks.insert(picks.end(), own.begin(), own.end());
  return picks;
}

}  // namespace rgbdseg::picks
