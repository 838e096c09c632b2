// How each metric adds up its columns. A lane is one pair of rows and columns come in order, so
// the six metrics of stats round exactly as they do there.
//
// A term has add(x, y) for one column and total() for the result. kSums is the number of vector
// registers that it keeps, which sets the height of the register tile.
#pragma once

#include <cfloat>
#include <cmath>

#include "metric/power.h"
#include "simd/vec.h"

namespace hk {

struct TermSettings {
  double columns;
  const PowerTable* powers;
  double missing;
};

// Metrics that reduce one value per column, a function of the difference.
struct Squares {
  static constexpr bool kGrowsWithColumns = true;
  template <class V>
  HK_INLINE static V term(const V& difference) {
    return difference * difference;
  }
  template <class V>
  HK_INLINE static V reduce(const V& sum, const V& difference, const PowerTable* /*powers*/) {
    return sum + term(difference);
  }
};

struct Magnitudes {
  static constexpr bool kGrowsWithColumns = true;
  template <class V>
  HK_INLINE static V term(const V& difference) {
    return magnitude(difference);
  }
  template <class V>
  HK_INLINE static V reduce(const V& sum, const V& difference, const PowerTable* /*powers*/) {
    return sum + term(difference);
  }
};

struct Largest {
  static constexpr bool kGrowsWithColumns = false;
  template <class V>
  HK_INLINE static V reduce(const V& sum, const V& difference, const PowerTable* /*powers*/) {
    return greater(sum, magnitude(difference));
  }
};

// Gower (1971, doi:10.2307/2528823). Numbers are scaled to their range, and categories lie 1 or
// more apart.
struct CappedMagnitudes {
  static constexpr bool kGrowsWithColumns = true;
  template <class V>
  HK_INLINE static V reduce(const V& sum, const V& difference, const PowerTable* /*powers*/) {
    return sum + lesser(magnitude(difference), V(1.0));
  }
};

struct Mismatches {
  static constexpr bool kGrowsWithColumns = true;
  template <class V>
  HK_INLINE static V reduce(const V& sum, const V& difference, const PowerTable* /*powers*/) {
    return sum + where(0.0 < magnitude(difference), V(1.0));
  }
};

struct Powers {
  static constexpr bool kGrowsWithColumns = true;
  template <class V>
  HK_INLINE static V reduce(const V& sum, const V& difference, const PowerTable* powers) {
    return powers->add_power(sum, magnitude(difference));
  }
};

template <class Reduction, class V>
struct CompleteTerm {
  static constexpr int kSums = 1;
  V sum;

  HK_INLINE void add(const V& x, const V& y, const TermSettings& settings) {
    sum = Reduction::reduce(sum, x - y, settings.powers);
  }
  HK_INLINE V total(const TermSettings& /*settings*/) const { return sum; }
};

// The rule of stats for missing values: leave the column out, and scale the sum up to all columns.
template <class V>
HK_INLINE V scaled_up(const V& sum, const V& count, const TermSettings& settings) {
  return choose(count == 0.0, settings.missing, sum / (count / settings.columns));
}

template <class Reduction, class V>
struct IncompleteTerm {
  static constexpr int kSums = 2;
  V sum;
  V count;

  HK_INLINE void add(const V& x, const V& y, const TermSettings& settings) {
    const V difference = x - y;
    const auto usable = is_number(difference);
    sum = Reduction::reduce(sum, where(usable, difference), settings.powers);
    count = count + where(usable, V(1.0));
  }
  HK_INLINE V total(const TermSettings& settings) const {
    if constexpr (Reduction::kGrowsWithColumns) return scaled_up(sum, count, settings);
    return choose(count == 0.0, settings.missing, sum);
  }
};

template <class V>
struct CanberraTerm {
  static constexpr int kSums = 2;
  V sum;
  V count;

  HK_INLINE void add(const V& x, const V& y, const TermSettings& /*settings*/) {
    const V difference = magnitude(x - y);
    const V size = magnitude(x) + magnitude(y);
    const auto usable = is_number(difference) & (DBL_MIN < size);
    // The ratio is at most 1, which is also what infinity over infinity counts as.
    sum = sum + where(usable, lesser(difference / size, V(1.0)));
    count = count + where(usable, V(1.0));
  }
  HK_INLINE V total(const TermSettings& settings) const { return scaled_up(sum, count, settings); }
};

// Bray and Curtis (1957, doi:10.2307/1942268), for values that are not negative.
template <class V>
struct BrayCurtisTerm {
  static constexpr int kSums = 2;
  V differences;
  V sizes;

  HK_INLINE void add(const V& x, const V& y, const TermSettings& /*settings*/) {
    const V size = x + y;
    const auto usable = is_number(size);
    differences = differences + where(usable, magnitude(x - y));
    sizes = sizes + where(usable, size);
  }
  HK_INLINE V total(const TermSettings& settings) const {
    return choose((0.0 < sizes) & (sizes < kInfinity), differences / sizes, V(settings.missing));
  }
};

// What two complete rows of amounts have in common.
template <class V>
struct OverlapTerm {
  static constexpr int kSums = 1;
  V sum;

  HK_INLINE void add(const V& x, const V& y, const TermSettings& /*settings*/) {
    sum = sum + lesser(x, y);
  }
  HK_INLINE V total(const TermSettings& /*settings*/) const { return sum; }
};

// Values are 0, 1 or NaN.
template <class V>
struct BinaryTerm {
  static constexpr int kSums = 2;
  V one;
  V either;
  V shared;  // above 0 once a column has both values

  HK_INLINE void add(const V& x, const V& y, const TermSettings& /*settings*/) {
    const V on = x + y;
    one = one + where(on == 1.0, V(1.0));
    either = either + where(0.0 < on, V(1.0));
    shared = greater(on + 1.0, shared);
  }
  HK_INLINE V total(const TermSettings& settings) const {
    return choose(shared == 0.0, settings.missing, one / greater(either, V(1.0)));
  }
};

// Below this, 1 - similarity has lost digits to cancellation and is worked out from differences.
constexpr double kNearlyParallel = 1.0 / 128;

template <class V>
struct ProductTerm {
  static constexpr int kSums = 1;
  V sum;

  HK_INLINE void add(const V& x, const V& y, const TermSettings& /*settings*/) {
    sum = sum + x * y;
  }
  HK_INLINE V total(const TermSettings& /*settings*/) const { return sum; }
};

// 1 - similarity of unit vectors.
template <class V>
struct AngleTerm : ProductTerm<V> {
  HK_INLINE V total(const TermSettings& /*settings*/) const {
    return lesser(V(2.0), 1.0 - this->sum);
  }
};

}  // namespace hk
