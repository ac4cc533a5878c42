// Tasks share plain memory on purpose: ThreadSanitizer then checks the order that the pool promises.
#include "grid/thread_pool.hpp"

#include <doctest/doctest.h>

#include <ostream>
#include <stdexcept>

#ifdef __linux__
#include <sched.h>
#endif

#include "grid/buffer.hpp"

using namespace rgbdseg;
using std::chrono::milliseconds;

TEST_CASE("each task runs once, and sees what the last job wrote") {
  for (const int threads : {0, 1, 2, 5}) {
    ThreadPool pool(threads);
    for (const int count : {0, 1, 2, 3, 64}) {
      std::vector<int> runs(count, 0);
      for (int job = 0; job < 40; ++job) pool.for_each(count, [&](int i) { ++runs[(i + job) % count]; });
      CHECK(runs == std::vector<int>(count, 40));
    }
  }
}

TEST_CASE("ranges are cut by the grain alone") {
  for (const int threads : {1, 3}) {
    std::vector<int> ends(10, 0);
    ThreadPool(threads).for_ranges(10, 4, [&](int begin, int end) { ends[begin] = end; });
    CHECK(ends == std::vector<int>{4, 0, 0, 0, 8, 0, 0, 0, 10, 0});
  }
}

// Runs two tasks that wait for each other, which takes two threads.
template <class F>
void at_once(ThreadPool& pool, const F& task) {
  std::atomic<int> arrived{0};
  pool.for_each(2, [&](int i) {
    for (++arrived; arrived < 2;) std::this_thread::yield();
    task(i);
  });
}

TEST_CASE("a worker that has gone to sleep wakes for the next job") {
  ThreadPool pool(2);
  std::this_thread::sleep_for(milliseconds(20));
  std::thread::id ids[2];
  at_once(pool, [&](int i) { ids[i] = std::this_thread::get_id(); });
  CHECK(ids[0] != ids[1]);
}

#ifdef __linux__
TEST_CASE("lending a core to a stalled worker leaves the caller's own cores as they were") {
  const auto allowed_cores = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
  };
  const cpu_set_t before = allowed_cores();
  const auto caller = std::this_thread::get_id();
  {
    ThreadPool pool(2);
    for (int job = 0; job < 5; ++job) {
      at_once(pool, [&](int) {
        if (std::this_thread::get_id() != caller) std::this_thread::sleep_for(milliseconds(2));
      });
    }
  }
  const cpu_set_t after = allowed_cores();
  CHECK(CPU_EQUAL(&before, &after));
}
#endif

TEST_CASE("an exception reaches the caller, and the pool still works") {
  ThreadPool pool(3);
  CHECK_THROWS_AS(at_once(pool, [](int) { throw std::domain_error("both fail"); }), std::domain_error);
  std::vector<int> runs(9, 0);
  pool.for_each(9, [&](int i) { ++runs[i]; });
  CHECK(runs == std::vector<int>(9, 1));
}

TEST_CASE("the caller's poll cancels endless tasks") {
  std::thread::id polled_by;
  ThreadPool pool(3, [&] {
    polled_by = std::this_thread::get_id();
    throw std::domain_error("interrupted");
  });
  const auto endless = [&](int) {
    for (;; pool.poll()) std::this_thread::sleep_for(milliseconds(1));
  };
  CHECK_THROWS_AS(pool.for_each(3, endless), std::domain_error);
  CHECK(polled_by == std::this_thread::get_id());
}

TEST_CASE("jobs finish during the errand, and its worker takes tasks afterwards") {
  std::atomic<bool> released{false};
  int errands = 0;
  ThreadPool pool(2, {}, [&] {
    for (++errands; !released;) std::this_thread::yield();
  });
  pool.for_each(9, [](int) {});
  released = true;
  at_once(pool, [](int) {});
  CHECK(errands == 1);
}

TEST_CASE("buffers may be made on one thread and freed on another") {
  std::vector<Buffer<int>> made(2);
  {
    ThreadPool pool(2);
    at_once(pool, [&](int i) { made[i] = Buffer<int>(1000, i + 1); });
  }
  CHECK(made[0][999] + made[1][999] == 3);
}

// Run only to show that ThreadSanitizer is watching.
TEST_CASE("a deliberate race" * doctest::skip()) {
  ThreadPool pool(2);
  volatile int shared = 0;
  at_once(pool, [&](int) {
    for (int i = 0; i < 100; ++i) {
      shared = shared + 1;
      std::this_thread::yield();
    }
  });
}
