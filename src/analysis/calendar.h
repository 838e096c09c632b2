// Which series were trading on which dates. The state on a date depends on nothing after it.
#pragma once

#include <cstdint>

#include "analysis/panel.h"

namespace hk {

// What is known of one series on one date, as a set of these bits.
using Activity = std::uint8_t;
constexpr Activity kValued = 1;   // it has a value that is not stale
constexpr Activity kLive = 2;     // it has one there, or within `max_stale` dates before
constexpr Activity kStale = 4;    // its latest value repeats more than `max_stale` times running
constexpr Activity kStarted = 8;  // it has had a value

// Writes the activity of one series on `dates`, which are places in `values` or kNone. Only
// `prices` can go stale.
void trace_activity(Span<const double> values, Span<const Index> dates, bool prices,
                    Index max_stale, Activity* out);

struct Coverage {
  Index valued = 0;
  Index live = 0;
  bool ended = false;  // it has started, but has no value in the last `max_stale` observations
  bool stale = false;  // at the last observation
};

// Of one series over a window, whose observations are places in `activity`.
Coverage coverage_of(const Activity* activity, Span<const Index> window, Index max_stale);

}  // namespace hk
