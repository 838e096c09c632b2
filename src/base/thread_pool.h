// Helper threads, which sleep between loops. They do not survive a fork.
//
// There is no barrier. The caller takes tasks like everyone else and waits only for tasks that a
// helper has already begun, so on a busy machine a loop slows to one thread's pace and no further.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/types.h"

namespace hk {

class ThreadPool {
 public:
  using Task = std::function<void(Index task, int worker)>;

  explicit ThreadPool(int helpers);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // As many as were asked for.
  int helpers() const { return wanted_; }

  // Runs tasks 0 to count - 1, starting them in order; the caller is worker 0. It calls `idle`
  // during a long wait for the helpers. Neither function may throw.
  void run(Index count, const Task& task, const std::function<void()>& idle);

 private:
  void work(int worker);
  void help(int worker);

  int wanted_;
  const Task* task_ = nullptr;
  Index count_ = 0;
  std::atomic<Index> unclaimed_{0};
  std::atomic<Index> unfinished_{0};
  std::atomic<int> sleepers_{0};
  std::atomic<bool> closing_{false};
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> helpers_;
};

}  // namespace hk
