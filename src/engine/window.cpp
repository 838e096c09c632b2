#include "engine/window.h"

#include <algorithm>

#include "driver/stats_steps.h"

namespace hk {
namespace {

// Each step reads the whole matrix and packs all its members, which a small batch would not repay.
constexpr Index kLeastBatch = 2048;
constexpr Index kHeldPerNew = 3;
// On real tables a cluster merges at up to about this many times its floor.
constexpr double kRise = 1.3;

}  // namespace

Index likely_window(Span<const Keyed> floors, Measure measure) {
  const double rise = measure.complement() ? kRise * kRise : kRise;
  Index most = 0;
  for (Index first = 0, last = 0; last < floors.size(); ++last) {
    while (first < last && floors[first].key * rise < floors[last].key) ++first;
    most = std::max(most, last - first + 1);
  }
  return most;
}

void merge_in_window(Passes& passes, Span<const Keyed> floors, Index capacity, Context& context) {
  const Index n = count_of(floors);
  capacity = std::min(capacity, n);
  // A triangle's last rows are a triangle too, so the window grows towards the front of this one.
  const Triangle room(capacity, context);
  const Updater update{passes.progress().linkage, context.wide_vectors()};
  std::vector<Index> window;
  for (Index entered = 0; entered < n;) {
    const Index held = count_of(window);
    const Index wanted = std::min(n - entered, std::max(kLeastBatch, held / kHeldPerNew));
    const Index batch = std::min(wanted, capacity - held);
    if (4 * batch < std::min(wanted, capacity)) return;
    window.insert(window.begin(), batch, kNone);
    for (Index i = 0; i < batch; ++i) window[i] = floors[entered++].item;
    passes.partition().order_by_size({window.data(), batch});
    Triangle matrix = room.last_rows(held + batch);
    passes.fill(window, batch, matrix.writable());
    double horizon = kInfinity;
    if (entered < n) horizon = floors[entered].key;
    Merges merges;
    append_merges(merges,
                  merge_up_to(horizon, matrix, passes.partition().weights(window), update, context),
                  window, context);
    passes.apply(merges);
    const auto gone = [&](Index cluster) { return passes.partition().size(cluster) == 0; };
    window.erase(std::remove_if(window.begin(), window.end(), gone), window.end());
  }
}

}  // namespace hk
