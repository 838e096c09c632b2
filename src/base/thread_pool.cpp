#include "base/thread_pool.h"

#include <chrono>
#include <csignal>
#include <system_error>

namespace hk {
namespace {

using Clock = std::chrono::steady_clock;

// Waking a thread costs as much as a short loop, so a wait stays awake for this long first.
constexpr std::chrono::microseconds kPatience{300};

// A new thread inherits this, so the host's signal handlers never run on a helper.
struct SignalsBlocked {
#ifndef _WIN32
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }

  sigset_t before{};
#endif
};

}  // namespace

ThreadPool::ThreadPool(int helpers) : wanted_(helpers) {
  [[maybe_unused]] const SignalsBlocked blocked;
  helpers_.reserve(helpers);
  try {
    for (int worker = 1; worker <= helpers; ++worker) {
      helpers_.emplace_back([this, worker] { help(worker); });
    }
  } catch (const std::system_error&) {
    // The system allows no more threads. Results do not depend on how many there are.
    return;
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::run(Index count, const Task& task, const std::function<void()>& idle) {
  task_ = &task;
  count_ = count;
  unfinished_ = count;
  unclaimed_ = count;
  if (sleepers_ > 0) {
    const std::lock_guard<std::mutex> lock(mutex_);
    wake_.notify_all();
  }
  work(0);
  const auto deadline = Clock::now() + kPatience;
  while (unfinished_ > 0) {
    if (Clock::now() < deadline) continue;
    idle();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

void ThreadPool::work(int worker) {
  Index left = unclaimed_;
  while (left > 0) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    // A claimed task keeps the loop open, so task_ and count_ cannot change under us.
    (*task_)(count_ - left, worker);
    --unfinished_;
    left = unclaimed_;
  }
}

void ThreadPool::help(int worker) {
  const auto wanted = [this] { return unclaimed_ > 0 || closing_; };
  while (!closing_) {
    work(worker);
    const auto deadline = Clock::now() + kPatience;
    while (!wanted() && Clock::now() < deadline) std::this_thread::yield();
    if (wanted()) continue;
    std::unique_lock<std::mutex> lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, wanted);
    --sleepers_;
  }
}

}  // namespace hk
