#include "grid/thread_pool.hpp"

#include <stdexcept>
#include <system_error>
#include <utility>

#include "grid/cores.hpp"

namespace rgbdseg {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;
using std::chrono::milliseconds;

ThreadPool::ThreadPool(int threads, std::function<void()> on_poll, std::function<void()> errand)
    : on_poll_(std::move(on_poll)), last_poll_(Clock::now()), shares_(std::max(threads, 1)) {
  workers_.reserve(std::max(threads, 1));
  try {
    for (int i = 1; i < threads; ++i) {
      keep_off_this_core(workers_.emplace_back([this, i, first = std::exchange(errand, {})] {
        if (i == 1) first_workers_shelf_.exchange();
        if (first) first();
        serve(i);
        if (i == 1) first_workers_shelf_.exchange();
      }));
    }
  } catch (const std::system_error&) {
    // Out of threads: a smaller pool gives the same result.
  }
}

ThreadPool::~ThreadPool() {
  for (auto& worker : workers_) lend_this_core(worker);  // while they are sure to be alive
  {
    std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  for (auto& worker : workers_) worker.join();
}

void ThreadPool::poll() {
  if (failed_) throw std::runtime_error("cancelled");  // for_each reports the first cause instead
  if (!on_poll_ || std::this_thread::get_id() != caller_ || Clock::now() - last_poll_ < milliseconds(50))
    return;
  on_poll_();
  last_poll_ = Clock::now();
}

template <class F>
void ThreadPool::attempt(const F& work) {
  if (failed_) return;
  try {
    poll();
    work();
  } catch (...) {
    if (!failed_.exchange(true)) error_ = std::current_exception();
  }
}

void ThreadPool::for_each(int count, const std::function<void(int)>& task) {
  if (count <= 1 || workers_.empty()) {
    for (int i = 0; i < count; ++i) {
      poll();
      task(i);
    }
    return;
  }
  {
    std::lock_guard lock(mutex_);
    task_ = &task;
    const int64_t threads = shares_.size();
    for (int64_t i = 0; i < threads; ++i) {
      shares_[i].next = static_cast<int>((count * i + threads - 1) / threads);
      shares_[i].end = static_cast<int>((count * (i + 1) + threads - 1) / threads);
    }
    unfinished_ = count;
    unclaimed_ = count;
  }
  wake_.notify_all();
  while (run_one_task(0)) {
  }
  await_workers();
  if (failed_.exchange(false)) std::rethrow_exception(error_);
}

// Yielding here would hand another program the rest of the time slice, which is longer than a frame takes.
void ThreadPool::await_workers() {
  while (unfinished_ > 0) {
    const auto patience = Clock::now() + microseconds(20);
    while (unfinished_ > 0 && Clock::now() < patience) attempt([] {});
    for (size_t i = 0; i < workers_.size() && unfinished_ > 0; ++i) {
      const std::atomic<bool>& working = shares_[i + 1].working;
      if (!working || !lend_this_core(workers_[i])) continue;
      while (working) {
        attempt([] {});
        std::this_thread::sleep_for(microseconds(10));
      }
      keep_off_this_core(workers_[i]);
    }
  }
}

bool ThreadPool::run_one_task(int thread) {
  int left = unclaimed_;
  do {
    if (left == 0) return false;
  } while (!unclaimed_.compare_exchange_weak(left, left - 1));
  // The job cannot change while this claim is unfinished, and some share still has a task for it.
  for (;; thread = (thread + 1) % static_cast<int>(shares_.size())) {
    Share& share = shares_[thread];
    const int index = share.next < share.end ? share.next++ : share.end;
    if (index >= share.end) continue;
    attempt([&] { (*task_)(index); });
    break;
  }
  --unfinished_;
  return true;
}

void ThreadPool::serve(int thread) {
  const auto has_news = [this] { return unclaimed_ > 0 || closing_; };
  while (!closing_) {
    shares_[thread].working = true;
    while (run_one_task(thread)) {
    }
    shares_[thread].working = false;
    // Stages follow each other within microseconds, sooner than a sleeping thread wakes.
    const auto give_up = Clock::now() + milliseconds(1);
    while (!has_news() && Clock::now() < give_up) std::this_thread::yield();
    if (has_news()) continue;
    std::unique_lock lock(mutex_);
    wake_.wait(lock, has_news);
  }
}

}  // namespace rgbdseg
