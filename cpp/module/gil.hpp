// Lets go of Python's global lock for the length of a loop, and looks at signals meanwhile.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>
#include <utility>

namespace ordstat {

// Unlike nanobind's guard, this one survives the interpreter's exit.
class WithoutGil {
 public:
  WithoutGil() { release(); }
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() { acquire(); }

  // Runs Python's signal handlers, with or without the lock, and throws what they raise.
  static void handle_signals() {
    struct Relock {
      const bool needed = released_ != nullptr;
      ~Relock() {
        if (needed) release();
      }
    } const relock;
    if (relock.needed) acquire();
    if (PyErr_CheckSignals()) throw nanobind::python_error();
  }

 private:
  static void release() { released_ = PyEval_SaveThread(); }

  // At exit, Python before 3.14 ends a daemon thread that asks for the lock by unwinding its stack,
  // which would abort the process. Such a thread waits here for the end instead.
  static void acquire() {
    try {
      PyEval_RestoreThread(std::exchange(released_, nullptr));
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

  static inline thread_local PyThreadState* released_ = nullptr;
};

template <class Work>
auto without_gil(Work work) {
  const WithoutGil unlocked;
  return work();
}

}  // namespace ordstat
