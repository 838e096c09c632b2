#include "base/context.h"

#include <exception>
#include <mutex>

#include "base/failure.h"

namespace hk {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
// Sooner, or a loop of short calls would never be polled.
constexpr auto kFirstPoll = std::chrono::milliseconds(2);

// Asking the system costs more than a small request is worth.
constexpr double kBytesWorthAsking = 256e6;

// Unwinds a task once the host has stopped the work on another thread.
struct Stopped : std::exception {};

}  // namespace

Context::Context(Host& host, int threads, bool wide_vectors)
    : host_(host),
      threads_(threads),
      wide_vectors_(wide_vectors),
      next_poll_(std::chrono::steady_clock::now() + kFirstPoll) {}

Context::Context(Context* parent)
    : host_(parent->host_),
      root_(parent->root_),
      threads_(1),
      wide_vectors_(parent->wide_vectors_) {}

Context::~Context() {
  if (pool_) host_.keep_pool(std::move(pool_));
}

void Context::checkpoint() {
  Context& root = *root_;
  if (root.stopped_) throw Stopped();
  if (std::this_thread::get_id() != root.owner_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < root.next_poll_) return;
  root.next_poll_ = now + kPollInterval;
  try {
    host_.poll(root.stage_, std::min(1.0, static_cast<double>(root.done_) / root.total_));
  } catch (...) {
    root.stopped_ = true;
    throw;
  }
}

void Context::require_memory(double bytes) {
  if (root_ == this && bytes > kBytesWorthAsking && !host_.can_spare(bytes)) {
    throw Failure("memory", {}, bytes);
  }
}

void Context::begin_stage(const char* name, double total) {
  stage_ = name;
  total_ = std::max(total, 1.0);
  done_ = 0;
}

void Context::share(Index tasks, const ThreadPool::Task& body) {
  if (!pool_) pool_ = host_.lend_pool();
  if (!pool_ || pool_->helpers() != threads_ - 1)
    pool_ = std::make_unique<ThreadPool>(threads_ - 1);
  // The earliest task's error wins, as it would on one thread; the host's wins over all.
  std::mutex mutex;
  std::exception_ptr error;
  std::atomic<Index> failed_task{tasks};
  const auto attempt = [&](Index task, int worker, const auto& step) {
    try {
      checkpoint();
      if (task < failed_task) step();
    } catch (const Stopped&) {
      return;
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      const Index rank = worker == 0 && stopped_ ? kNone : task;
      if (rank < failed_task) {
        failed_task = rank;
        error = std::current_exception();
      }
    }
  };
  pool_->run(
      tasks, [&](Index task, int worker) { attempt(task, worker, [&] { body(task, worker); }); },
      [&] { attempt(tasks, 0, [] {}); });
  if (error) std::rethrow_exception(error);
}

}  // namespace hk
