// Steering a live thread between cores, where the system's own choice comes too late for a call of
// milliseconds. This is done on Linux. Elsewhere, threads stay where the system puts them.
#pragma once

#include <thread>

namespace rgbdseg {

// After an idle spell, as between a camera's frames, Linux queues a new thread behind its parent, and
// moves it to a free core only when the frame is nearly done.
void keep_off_this_core(std::thread& worker);

// If the worker is not running, as when another program has its core for some milliseconds, moves it to the
// caller's core and returns true. The caller should then sleep.
bool lend_this_core(std::thread& worker);

}  // namespace rgbdseg
