// Shares one long job out among threads. They live for that job, so a fork has nothing to break.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <system_error>
#include <vector>

#include "base/inlining.hpp"
#include "base/interrupt.hpp"
#include "base/tuning.hpp"

#if __has_include(<sys/resource.h>)
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace ordstat {

// Work that helper threads do for the caller's thread, which alone receives signals.
class Job {
 public:
  // On a helper thread, its job.
  static inline thread_local const Job* current = nullptr;

  // A helper calls this first. The job has to outlive the thread's work.
  void help() const {
    current = this;
    // The state for exceptions is allocated on first use, and the process aborts if that fails.
    [[maybe_unused]] const volatile int unwinding = std::uncaught_exceptions();
  }

  // Helpers then stop at their next checkpoint.
  void give_up() { is_given_up_ = true; }
  bool is_given_up() const { return is_given_up_; }

 private:
  std::atomic<bool> is_given_up_ = false;
};

// Whether a cap on memory leaves room for another thread. One that gets its stack and nothing more
// cannot report that: it aborts the process, or leaves Python waiting for it to start.
inline bool has_room_for_thread() {
#if __has_include(<sys/resource.h>)
  const auto limit_of = [](auto resource) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
  };
  if (limit_of(RLIMIT_AS) == RLIM_INFINITY && limit_of(RLIMIT_DATA) == RLIM_INFINITY) return true;
  constexpr size_t heap = 160 << 20;  // glibc maps 128 MB while it makes a thread's heap
  const rlim_t stack = limit_of(RLIMIT_STACK);
  const size_t size = heap + (stack == RLIM_INFINITY ? 0 : stack);
  void* room = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (room == MAP_FAILED) return false;
  munmap(room, size);
#endif
  return true;
}

// Calls work(task) for each task in [0, tasks), on this thread and up to `threads - 1` others.
inline void share_out(int64_t threads, int64_t tasks, const std::function<void(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  Job job;
  const auto drain = [&] {
    for (int64_t task; (task = next++) < tasks;) {
      if (task) checkpoint();
      work(task);
    }
  };
  std::vector<std::future<void>> helpers;  // each waits for its thread when it is destroyed
  try {
    helpers.reserve(std::max<int64_t>(0, std::min(threads, tasks) - 1));
    try {
      for (int64_t i = 1; i < std::min(threads, tasks) && has_room_for_thread(); ++i)
        helpers.push_back(std::async(std::launch::async, [&] {
          job.help();
          drain();
        }));
    } catch (const std::system_error&) {  // the system has no thread to spare
    }
    drain();
    for (std::future<void>& helper : helpers) {
      while (helper.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
        checkpoint();
      helper.get();
    }
  } catch (...) {
    job.give_up();
    throw;
  }
}

// Calls work(begin, end) over [0, size) in pieces, in any order.
template <class Work>
void share_rows(int64_t threads, int64_t size, Work work,
                int64_t piece = work_between_checkpoints) {
  if (size <= piece) return work(0, size);
  share_out(threads, (size + piece - 1) / piece,
            [&](int64_t task) { work(task * piece, std::min(size, (task + 1) * piece)); });
}

// How many of some threads one pass over so many values is worth.
inline int64_t threads_for(int64_t values, int64_t threads, const Tuning& tuning) {
  return threads > 1 ? std::clamp<int64_t>(values / tuning.shared_values, 1, threads) : 1;
}

// Calls work(part, begin, end) for so many equal parts of [start, stop), each on a thread.
ORDSTAT_APART inline void share_evenly(int64_t parts, int64_t start, int64_t stop,
                                       const std::function<void(int64_t, int64_t, int64_t)>& work) {
  const auto edge = [=](int64_t part) { return start + (stop - start) * part / parts; };
  if (parts == 1) return work(0, start, stop);
  share_out(parts, parts, [&](int64_t part) { work(part, edge(part), edge(part + 1)); });
}

}  // namespace ordstat
