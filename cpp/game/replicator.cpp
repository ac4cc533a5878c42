// Eq. 5 multiplies each share by 1 + rate·(its payoff - the mean), with the rate 1 / mean. That rate is
// safe but tiny, so it is raised here for as long as the mean payoff rises and shares change gently.
// The equilibria are the same, and adding a constant to all payoffs changes nothing.
#include "game/replicator.hpp"

#include <numeric>

#include "grid/buffer.hpp"
#include "grid/math.hpp"
#include "grid/random.hpp"

namespace rgbdseg::game {
namespace {

constexpr int kLanes = 32;
constexpr float kGentle = 0.3f;        // the typical relative change of a share in one step, at most
constexpr float kExtinct = 1e-3f;      // of an even share
constexpr float kNegligible = 1e-15f;  // of the largest payoff; keeps denormals out

// The game among some of the strategies, with its own compact copy of their payoffs.
class Population {
 public:
  Population(const float* payoff, int n, std::vector<int> strategies, std::vector<float> shares)
      : strategies(std::move(strategies)),
        shares(std::move(shares)),
        size_(static_cast<int>(this->shares.size())),
        pitch_(ceil_div(size_, kLanes) * kLanes),
        matrix_(static_cast<size_t>(size_) * pitch_, 0.f),
        gains_(pitch_),
        next_gains_(pitch_),
        next_(size_) {
    for (int i = 0; i < size_; ++i) {
      const float* row = payoff + static_cast<size_t>(this->strategies[i]) * n;
      for (int j = 0; j < size_; ++j) matrix_[static_cast<size_t>(i) * pitch_ + j] = row[this->strategies[j]];
    }
    normalise(this->shares);
    mean = evaluate(this->shares, gains_);
  }

  // Tries one step, and adapts the rate.
  void step(float& rate) {
    float spread = 1e-30f;
    for (int i = 0; i < size_; ++i) spread += shares[i] * square(gains_[i]);
    rate = lesser(rate, kGentle / std::sqrt(spread));
    for (int i = 0; i < size_; ++i) {
      const float share = shares[i] * clamp(1 + rate * gains_[i], 0.3f, 2.f);
      next_[i] = share < kExtinct / size_ && gains_[i] < 0 ? 0 : share;
    }
    normalise(next_);
    const float next_mean = evaluate(next_, next_gains_);
    // The rise of the mean payoff, in a form that does not cancel.
    float rise = 0;
    for (int i = 0; i < size_; ++i) rise += (next_[i] - shares[i]) * (gains_[i] + next_gains_[i]);
    rate *= rise >= 0 ? 1.4f : 0.4f;
    if (rise >= 0) shares.swap(next_), gains_.swap(next_gains_), mean = next_mean;
  }

  // Whether all the living earn the mean.
  bool settled(float tolerance) const {
    float worst = 0;
    for (int i = 0; i < size_; ++i) worst = greater(worst, shares[i] > 0 ? std::abs(gains_[i]) : 0);
    return worst <= tolerance * std::abs(mean) + 1e-6f * largest_;
  }

  int living() const { return size_ - static_cast<int>(std::count(shares.begin(), shares.end(), 0.f)); }

  std::vector<int> strategies;
  std::vector<float> shares;
  float mean;

 private:
  static void normalise(std::vector<float>& values) {
    const float scale = static_cast<float>(1 / std::accumulate(values.begin(), values.end(), 0.0));
    for (float& value : values) value *= scale;
  }

  // Sets each strategy's payoff less the mean, and returns the mean.
  float evaluate(const std::vector<float>& x, std::vector<float>& gains) {
    for (int first = 0; first < pitch_; first += kLanes) {
      float sums[kLanes] = {};
      for (int i = 0; i < size_; ++i) {
        const float *row = &matrix_[static_cast<size_t>(i) * pitch_ + first], share = x[i];
        RGBDSEG_SIMD
        for (int l = 0; l < kLanes; ++l) sums[l] += share * row[l];
      }
      std::copy_n(sums, kLanes, &gains[first]);
    }
    double average = 0;
    largest_ = 0;
    for (int i = 0; i < size_; ++i)
      average += x[i] * gains[i], largest_ = greater(largest_, std::abs(gains[i]));
    for (int i = 0; i < size_; ++i) gains[i] -= static_cast<float>(average);
    return static_cast<float>(average);
  }

  int size_, pitch_;
  float largest_ = 0;
  Buffer<float> matrix_;
  std::vector<float> gains_, next_gains_, next_;
};

// The living of `population`, with any of `candidates` that could invade them.
Population survivors(const Population& population, const float* payoff, int n,
                     const std::vector<int>& candidates, float margin) {
  std::vector<int> strategies;
  std::vector<float> shares, earnings(n, 0);
  for (size_t i = 0; i < population.shares.size(); ++i) {
    const float share = population.shares[i],
                *row = payoff + static_cast<size_t>(population.strategies[i]) * n;
    if (share == 0) continue;
    strategies.push_back(population.strategies[i]), shares.push_back(share);
    for (int j = 0; j < n && !candidates.empty(); ++j) earnings[j] += share * row[j];
  }
  for (const int strategy : strategies) earnings[strategy] = -2;
  const float newcomer = 10 * kExtinct / strategies.size();
  for (const int strategy : candidates) {
    if (earnings[strategy] > population.mean + margin)
      strategies.push_back(strategy), shares.push_back(newcomer);
  }
  return {payoff, n, std::move(strategies), std::move(shares)};
}

// Returns the survivors, and whether they are an equilibrium of the game among all the `players`.
std::pair<Population, bool> play(const float* payoff, int n, const std::vector<int>& players,
                                 const Dynamics& dynamics, ThreadPool& pool) {
  // An even start can sit on the ridge between two equal clusters.
  const RandomStream random(dynamics.seed, 0);
  std::vector<float> shares;
  for (const int player : players) shares.push_back(1 + 0.05f * random.uniform(player));
  Population population(payoff, n, players, std::move(shares));
  float rate = 1e9f;
  for (int iteration = 0; iteration < dynamics.max_iterations; ++iteration) {
    if (iteration % 16 == 0) pool.poll();
    const size_t living = population.living();
    if (population.settled(dynamics.tolerance)) {
      // A strategy that died early may fit the final cluster after all.
      population =
          survivors(population, payoff, n, players, dynamics.tolerance * std::abs(population.mean) + 1e-9f);
      if (population.shares.size() == living) return {std::move(population), true};
    } else if (3 * living < 2 * population.shares.size()) {
      population = survivors(population, payoff, n, {}, 0);
    }
    population.step(rate);
  }
  return {survivors(population, payoff, n, {}, 0), false};
}

Buffer<float> scaled_to_one(const float* payoff, size_t entries) {
  Buffer<float> scaled(entries);
  vectorized([=, out = scaled.data()] {
    // Magnitudes order as their bits do, and a maximum of integers vectorises.
    int32_t bits = bit_cast<int32_t>(1e-37f);
    for (size_t i = 0; i < entries; ++i) bits = std::max(bits, bit_cast<int32_t>(std::abs(payoff[i])));
    const float largest = bit_cast<float>(bits);
    RGBDSEG_SIMD
    for (size_t i = 0; i < entries; ++i) {
      const float value = payoff[i] / largest;
      out[i] = std::abs(value) < kNegligible ? 0 : value;
    }
  });
  return scaled;
}

}  // namespace

Clusters peel_clusters(const float* payoff, int n, const Dynamics& dynamics, ThreadPool& pool) {
  const Buffer<float> scaled = scaled_to_one(payoff, static_cast<size_t>(n) * n);
  Clusters result{std::vector<int32_t>(n, -1), std::vector<float>(n, 1), {}};
  const auto next_cluster = [&] { return static_cast<int32_t>(result.converged.size()); };
  std::vector<int> players(n);
  std::iota(players.begin(), players.end(), 0);
  const auto has_stake = [&](int i) {
    return std::any_of(players.begin(), players.end(),
                       [&](int j) { return scaled[static_cast<size_t>(i) * n + j] != 0; });
  };
  while (std::any_of(players.begin(), players.end(), has_stake)) {
    vectorized([&] {
      const auto [winners, converged] = play(scaled.data(), n, players, dynamics, pool);
      for (size_t i = 0; i < winners.shares.size(); ++i) {
        result.cluster[winners.strategies[i]] = next_cluster(),
        result.share[winners.strategies[i]] = winners.shares[i];
      }
      result.converged.push_back(converged);
    });
    players.erase(
        std::remove_if(players.begin(), players.end(), [&](int i) { return result.cluster[i] >= 0; }),
        players.end());
  }
  // With no payoff left, any mixture is an equilibrium, but nothing speaks for a cluster.
  for (const int player : players) result.cluster[player] = next_cluster(), result.converged.push_back(true);
  return result;
}

}  // namespace rgbdseg::game
