#include "analysis/calendar.h"

#include <cmath>

namespace hk {

void trace_activity(Span<const double> values, Span<const Index> dates, bool prices,
                    Index max_stale, Activity* out) {
  double latest = kNaN;
  Index repeats = 0;
  Index last_valued = kNone;
  for (Index date = 0; date < count_of(dates); ++date) {
    const double value = dates[date] == kNone ? kNaN : values[dates[date]];
    if (!std::isnan(value)) {
      repeats = prices && value == latest ? repeats + 1 : 0;
      latest = value;
      if (repeats <= max_stale) last_valued = date;
    }
    const bool started = last_valued != kNone;
    out[date] = (last_valued == date ? kValued : 0) |
                (started && date - last_valued <= max_stale ? kLive : 0) |
                (repeats > max_stale ? kStale : 0) | (started ? kStarted : 0);
  }
}

Coverage coverage_of(const Activity* activity, Span<const Index> window, Index max_stale) {
  Coverage coverage;
  Index last_valued = kNone;
  for (Index day = 0; day < count_of(window); ++day) {
    const Activity state = activity[window[day]];
    coverage.valued += static_cast<Index>((state & kValued) != 0);
    coverage.live += static_cast<Index>((state & kLive) != 0);
    if ((state & kValued) != 0) last_valued = day;
  }
  const Activity last = window.empty() ? 0 : activity[window[window.size() - 1]];
  const bool recent = last_valued != kNone && count_of(window) - last_valued <= max_stale;
  coverage.ended = (last & kStarted) != 0 && !recent;
  coverage.stale = (last & kStale) != 0;
  return coverage;
}

}  // namespace hk
