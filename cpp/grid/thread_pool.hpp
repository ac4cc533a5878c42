// The threads of one call. They start with it and end with it, so concurrent calls share nothing
// and a forked child inherits no half-alive pool.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "grid/buffer.hpp"
#include "grid/dispatch.hpp"
#include "grid/image.hpp"

namespace rgbdseg {

class ThreadPool {
 public:
  // `on_poll` runs now and then on the calling thread, and may throw to cancel the work.
  // The first worker, if there is one, runs `errand` before it takes any task. That must not throw.
  explicit ThreadPool(int threads, std::function<void()> on_poll = {}, std::function<void()> errand = {});
  ~ThreadPool();

  int size() const { return static_cast<int>(workers_.size()) + 1; }

  // Runs task(0) ... task(count - 1) in any order, and rethrows the first exception.
  void for_each(int count, const std::function<void(int)>& task);

  // Runs a vectorised kernel(begin, end) over [0, count). The cuts depend on `grain` alone, never
  // on the number of threads, which keeps results the same for any pool.
  template <class F>
  void for_ranges(int count, int grain, const F& kernel) {
    for_each(ceil_div(count, grain), [&](int part) {
      const int begin = part * grain, end = std::min(count, begin + grain);
      vectorized([&kernel, begin, end]() RGBDSEG_FLATTEN { kernel(begin, end); });
    });
  }

  // For long loops, in a task or outside one: throws once the work is cancelled.
  void poll();

 private:
  // Polls and does the work, unless the job has failed. Keeps the first exception.
  template <class F>
  void attempt(const F& work);
  bool run_one_task(int thread);
  void await_workers();
  void serve(int thread);

  const std::thread::id caller_ = std::this_thread::get_id();
  std::function<void()> on_poll_;
  std::chrono::steady_clock::time_point last_poll_;
  std::mutex mutex_;
  std::condition_variable wake_;
  const std::function<void(int)>* task_ = nullptr;
  // Each thread starts on its own share of the tasks, whose data its cache holds from the last job.
  struct alignas(64) Share {
    std::atomic<int> next{0};
    int end = 0;
    std::atomic<bool> working{false};  // whether its thread may hold a task
  };
  std::vector<Share> shares_;
  std::atomic<int> unclaimed_{0};
  std::atomic<int> unfinished_{0};
  std::atomic<bool> closing_{false};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
  WorkerShelf first_workers_shelf_;
  std::vector<std::thread> workers_;
};

}  // namespace rgbdseg
