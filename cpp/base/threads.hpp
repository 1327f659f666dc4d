// Shares one long job out among threads. They live for that job, so a fork has nothing to break.
#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <vector>

#include "base/interrupt.hpp"

namespace ordstat {

// On a helper thread, which must not touch Python: whether its job has been given up.
inline thread_local const std::atomic<bool>* job_is_given_up = nullptr;

// Calls work(task) for each task in [0, tasks), on this thread and up to `threads - 1` others.
template <class Work>
void share_out(int64_t threads, int64_t tasks, Work work) {
  std::atomic<int64_t> next = 0;
  std::atomic<bool> is_given_up = false;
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
      for (int64_t i = 1; i < std::min(threads, tasks); ++i)
        helpers.push_back(std::async(std::launch::async, [&] {
          job_is_given_up = &is_given_up;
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
    is_given_up = true;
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

}  // namespace ordstat
