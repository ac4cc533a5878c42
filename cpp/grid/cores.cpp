#include "grid/cores.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#include <time.h>
#endif

namespace rgbdseg {

#ifdef __linux__
namespace {

// A thread's clock advances between two readings only while it runs.
bool advances(clockid_t clock) {
  timespec before, after;
  return clock_gettime(clock, &before) == 0 && clock_gettime(clock, &after) == 0 &&
         before.tv_nsec != after.tv_nsec;
}

bool move_to_this_core(std::thread& worker) {
  const int own = sched_getcpu();
  if (own < 0 || own >= CPU_SETSIZE) return false;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(own, &cores);
  return pthread_setaffinity_np(worker.native_handle(), sizeof cores, &cores) == 0;
}

}  // namespace

void keep_off_this_core(std::thread& worker) {
  cpu_set_t cores;
  const int own = sched_getcpu();
  if (own < 0 || own >= CPU_SETSIZE || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  CPU_CLR(own, &cores);
  if (CPU_COUNT(&cores) > 0) pthread_setaffinity_np(worker.native_handle(), sizeof cores, &cores);
}
#else
void keep_off_this_core(std::thread&) {}
#endif

bool lend_this_core([[maybe_unused]] std::thread& worker) {
#ifdef __linux__
  static const bool has_fine_clocks = advances(CLOCK_THREAD_CPUTIME_ID);  // some sandboxes count in ticks
  if (clockid_t clock; has_fine_clocks && pthread_getcpuclockid(worker.native_handle(), &clock) == 0) {
    if (advances(clock)) return false;
    if (move_to_this_core(worker)) return true;
  }
#endif
  std::this_thread::yield();  // the worker may be waiting for this very core
  return false;
}

}  // namespace rgbdseg
