// The linkages. Each is defined here and nowhere else.
//
// update(a, b, nk, join) is the distance from cluster k to the union of i and j, where a = d(i,k)
// and b = d(j,k) (Lance and Williams 1967, doi:10.1093/comjnl/9.4.373). Rounding decides ties, so
// the order of operations is that of stats::hclust and must not be tidied.
//
// A reducible linkage can also be pooled straight from the distances between members: combine()
// reduces term() over all pairs across two clusters, starting from kEmpty, and finish() gives the
// result. Each member has a mass, which is its weight unless the linkage is halving.
#pragma once

#include <type_traits>

#include "base/failure.h"
#include "simd/vec.h"

namespace hk {

// The two Wards differ only in whether distances are squared first.
enum class Linkage {
  kWardD,
  kSingle,
  kComplete,
  kAverage,
  kMcquitty,
  kMedian,
  kCentroid,
  kWardD2,
  kFlexible,
  kDensity
};

// R reads this table. A linkage with no flag runs in the stats engine only, which is always right.
struct LinkageTraits {
  enum Flag : unsigned {
    kInStats = 1,   // stats::hclust() has it
    kMonotone = 2,  // heights never fall
    // Mutual nearest neighbours may merge in any order: a union is never nearer to k than both its
    // parts were, and its distances do not depend on when it was made (Murtagh 1983).
    kReducible = 4,
    kGeometric = 8,       // it has a meaning only in Euclidean space
    kWard = 16,           // the distance between centres is scaled by the sizes of the clusters
    kMean = 32,           // a mean of the distances between members
    kHalving = 64,        // the two parts of a union count equally, whatever their sizes
    kOnlyCompares = 128,  // it is always one of the distances between members
    kWeighted = 256,      // identical rows act as one row with their weight
  };

  Linkage id;
  const char* name;
  unsigned flags;

  constexpr bool is(Flag flag) const { return (flags & flag) != 0; }

  static constexpr unsigned kClassic = kInStats | kWeighted;
  static constexpr unsigned kClassicReducible = kClassic | kMonotone | kReducible;
};

inline constexpr LinkageTraits kLinkages[] = {
    {Linkage::kWardD, "ward.D",
     LinkageTraits::kClassicReducible | LinkageTraits::kGeometric | LinkageTraits::kWard},
    {Linkage::kSingle, "single", LinkageTraits::kClassicReducible | LinkageTraits::kOnlyCompares},
    {Linkage::kComplete, "complete",
     LinkageTraits::kClassicReducible | LinkageTraits::kOnlyCompares},
    {Linkage::kAverage, "average", LinkageTraits::kClassicReducible | LinkageTraits::kMean},
    {Linkage::kMcquitty, "mcquitty",
     LinkageTraits::kClassicReducible | LinkageTraits::kMean | LinkageTraits::kHalving},
    {Linkage::kMedian, "median",
     LinkageTraits::kClassic | LinkageTraits::kGeometric | LinkageTraits::kHalving},
    {Linkage::kCentroid, "centroid", LinkageTraits::kClassic | LinkageTraits::kGeometric},
    {Linkage::kWardD2, "ward.D2",
     LinkageTraits::kClassicReducible | LinkageTraits::kGeometric | LinkageTraits::kWard},
    {Linkage::kFlexible, "flexible", LinkageTraits::kMonotone},
    // A fit turns this into single linkage on other distances; see Request::as_single().
    {Linkage::kDensity, "density", LinkageTraits::kMonotone | LinkageTraits::kOnlyCompares},
};

static_assert(is_indexed_by_id(kLinkages));

constexpr bool is(Linkage linkage, LinkageTraits::Flag flag) {
  return kLinkages[static_cast<int>(linkage)].is(flag);
}
constexpr bool is_ward(Linkage linkage) { return is(linkage, LinkageTraits::kWard); }
constexpr bool is_reducible(Linkage linkage) { return is(linkage, LinkageTraits::kReducible); }
constexpr bool is_geometric(Linkage linkage) { return is(linkage, LinkageTraits::kGeometric); }
constexpr bool is_halving(Linkage linkage) { return is(linkage, LinkageTraits::kHalving); }
constexpr bool only_compares(Linkage linkage) { return is(linkage, LinkageTraits::kOnlyCompares); }

// How far the centre of a union lies from the first centre towards the second.
inline double share_of_second(Linkage linkage, double first_weight, double second_weight) {
  return is_halving(linkage) ? 0.5 : second_weight / (first_weight + second_weight);
}

// The mean squared distance from that centre, from those of the parts and the squared distance
// between their centres.
inline double union_variance(double first, double second, double square, double share) {
  return (1 - share) * (first + share * square) + share * second;
}

// The merge of i and j: their weights and their distance.
struct Join {
  double ni;
  double nj;
  double c;
  double beta = 0;  // of the flexible linkage
};

// What finish() needs of a cluster: its total mass, and the sum of the heights inside it.
struct Bulk {
  double mass;
  double inner;
};

// Marks the rules that have combine(), term() and finish().
struct Poolable {};

template <bool kLeast>
struct Extreme : Poolable {
  static constexpr double kEmpty = kLeast ? kInfinity : -kInfinity;

  template <class T>
  HK_INLINE static T combine(const T& x, const T& y) {
    // A NaN in `y` survives, so that a missing distance is noticed.
    return kLeast ? lesser(x, y) : greater(x, y);
  }
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& /*nk*/, const Join& /*join*/) {
    return combine(a, b);
  }
  template <class T>
  HK_INLINE static T term(double /*mass*/, const T& /*other_mass*/, const T& distance) {
    return distance;
  }
  template <class T>
  HK_INLINE static T finish(const T& total, const Bulk& /*x*/, const T& /*mass*/,
                            const T& /*inner*/) {
    return total;
  }
};

using Single = Extreme<true>;
using Complete = Extreme<false>;

struct Summed : Poolable {
  static constexpr double kEmpty = 0;

  template <class T>
  HK_INLINE static T combine(const T& x, const T& y) {
    return x + y;
  }
};

struct Mean : Summed {
  template <class T>
  HK_INLINE static T term(double mass, const T& other_mass, const T& distance) {
    return mass * other_mass * distance;
  }
  template <class T>
  HK_INLINE static T finish(const T& total, const Bulk& x, const T& mass, const T& /*inner*/) {
    return total / (x.mass * mass);
  }
};

struct Average : Mean {
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& /*nk*/, const Join& join) {
    return (join.ni * a + join.nj * b) / (join.ni + join.nj);
  }
};

struct Mcquitty : Mean {
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& /*nk*/, const Join& /*join*/) {
    return (a + b) / 2.0;
  }
};

struct Ward : Summed {
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& nk, const Join& join) {
    return ((join.ni + nk) * a + (join.nj + nk) * b - nk * join.c) / (join.ni + join.nj + nk);
  }
  template <class T>
  HK_INLINE static T term(double mass, const T& other_mass, const T& distance) {
    return (mass + other_mass) * distance;
  }
  template <class T>
  HK_INLINE static T finish(const T& total, const Bulk& x, const T& mass, const T& inner) {
    return (total - (x.mass * inner + mass * x.inner)) / (x.mass + mass);
  }
  // Turns the (squared) distance between the centres of two clusters into their distance.
  template <class T>
  HK_INLINE static T factor(double weight, const T& other_weight) {
    return 2.0 * (weight * other_weight) / (weight + other_weight);
  }
};

struct Median {
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& /*nk*/, const Join& join) {
    return ((a + b) - join.c / 2) / 2.0;
  }
};

struct Centroid {
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& /*nk*/, const Join& join) {
    const double total = join.ni + join.nj;
    return (join.ni * a + join.nj * b - join.ni * join.nj * join.c / total) / total;
  }
};

struct Flexible {
  template <class T>
  HK_INLINE static T update(const T& a, const T& b, const T& /*nk*/, const Join& join) {
    const double alpha = (1 - join.beta) / 2;
    return alpha * a + alpha * b + join.beta * join.c;
  }
};

// Calls use(rule) with the struct above for a linkage.
template <class Use>
HK_INLINE auto with_rule(Linkage linkage, Use use) {
  switch (linkage) {
    case Linkage::kWardD:
    case Linkage::kWardD2:
      return use(Ward());
    case Linkage::kSingle:
    case Linkage::kDensity:
      return use(Single());
    case Linkage::kComplete:
      return use(Complete());
    case Linkage::kAverage:
      return use(Average());
    case Linkage::kMcquitty:
      return use(Mcquitty());
    case Linkage::kMedian:
      return use(Median());
    case Linkage::kCentroid:
      return use(Centroid());
    case Linkage::kFlexible:
      return use(Flexible());
  }
  throw Failure("invalid", {});
}

// The same for a reducible linkage, whose rule can also be pooled.
template <class Use>
HK_INLINE auto with_reducible_rule(Linkage linkage, Use use) {
  HK_ASSERT(is_reducible(linkage));
  return with_rule(linkage, [&](auto rule) HK_KERNEL -> decltype(use(Single())) {
    if constexpr (std::is_base_of_v<Poolable, decltype(rule)>) return use(rule);
    throw Failure("invalid", {});
  });
}

}  // namespace hk
