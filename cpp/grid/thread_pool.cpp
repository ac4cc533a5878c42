#include "grid/thread_pool.hpp"

#include <stdexcept>
#include <system_error>
#include <utility>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace rgbdseg {
namespace {

// After an idle spell, as between a camera's frames, Linux queues a new thread behind its parent, and
// moves it to a free core only when the frame is nearly done.
void keep_off_this_core([[maybe_unused]] std::thread& worker) {
#ifdef __linux__
  cpu_set_t cores;
  const int own = sched_getcpu();
  if (own < 0 || own >= CPU_SETSIZE || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  CPU_CLR(own, &cores);
  if (CPU_COUNT(&cores) > 0) pthread_setaffinity_np(worker.native_handle(), sizeof cores, &cores);
#endif
}

}  // namespace

using Clock = std::chrono::steady_clock;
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
  while (unfinished_ > 0) {
    attempt([] {});
    std::this_thread::yield();
  }
  if (failed_.exchange(false)) std::rethrow_exception(error_);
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
    while (run_one_task(thread)) {
    }
    // Stages follow each other within microseconds, sooner than a sleeping thread wakes.
    const auto give_up = Clock::now() + milliseconds(1);
    while (!has_news() && Clock::now() < give_up) std::this_thread::yield();
    if (has_news()) continue;
    std::unique_lock lock(mutex_);
    wake_.wait(lock, has_news);
  }
}

}  // namespace rgbdseg
