// The eight linkages. Each is defined here and nowhere else.
//
// update(a, b, nk, join) is the distance from cluster k to the union of i and j, where a = d(i,k)
// and b = d(j,k) (Lance and Williams 1967). Rounding decides ties, so the order of operations is
// that of stats::hclust and must not be tidied.
//
// A reducible linkage can also be pooled straight from the distances between members: combine()
// folds term() over all pairs across two clusters, starting from kEmpty, and finish() gives the
// result. Each member has a mass, which is its weight unless the linkage is halving.
#pragma once

#include "simd/vec.h"

namespace hk {

// In the order of `linkage_names` in R. The two Wards differ only in whether distances are squared
// first.
enum class Linkage { kWardD, kSingle, kComplete, kAverage, kMcquitty, kMedian, kCentroid, kWardD2 };

constexpr bool is_ward(Linkage linkage) {
  return linkage == Linkage::kWardD || linkage == Linkage::kWardD2;
}

// A reducible linkage never puts a union nearer to k than both its parts were. Heights then never
// fall, and mutual nearest neighbours may merge in any order (Bruynooghe 1978).
constexpr bool is_reducible(Linkage linkage) {
  return linkage != Linkage::kMedian && linkage != Linkage::kCentroid;
}

// Whether a linkage has a meaning only in Euclidean space.
constexpr bool is_geometric(Linkage linkage) { return is_ward(linkage) || !is_reducible(linkage); }

// Whether the two parts of a union count equally, whatever their sizes.
constexpr bool is_halving(Linkage linkage) {
  return linkage == Linkage::kMcquitty || linkage == Linkage::kMedian;
}

// How far the centre of a union lies from the first centre towards the second.
inline double share_of_second(Linkage linkage, double first_weight, double second_weight) {
  return is_halving(linkage) ? 0.5 : second_weight / (first_weight + second_weight);
}

// The mean squared distance from that centre, from those of the parts and their squared gap.
inline double union_variance(double first, double second, double gap2, double share) {
  return (1 - share) * (first + share * gap2) + share * second;
}

// Whether a distance between clusters is always one of the distances between their members.
constexpr bool only_compares(Linkage linkage) {
  return linkage == Linkage::kSingle || linkage == Linkage::kComplete;
}

// The merge of i and j: their weights and their distance.
struct Join {
  double ni;
  double nj;
  double c;
};

// What finish() needs of a cluster: its total mass, and the sum of the heights inside it.
struct Bulk {
  double mass;
  double inner;
};

template <bool kLeast>
struct Extreme {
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

struct Summed {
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
  // Turns the (squared) gap between the centres of two clusters into their distance.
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

// Calls use(rule) with the struct above for a reducible linkage.
template <class Use>
HK_INLINE auto with_reducible_rule(Linkage linkage, Use use) {
  if (linkage == Linkage::kSingle) return use(Single());
  if (linkage == Linkage::kComplete) return use(Complete());
  if (linkage == Linkage::kAverage) return use(Average());
  if (linkage == Linkage::kMcquitty) return use(Mcquitty());
  return use(Ward());
}

// The same for any linkage.
template <class Use>
HK_INLINE auto with_rule(Linkage linkage, Use use) {
  if (linkage == Linkage::kMedian) return use(Median());
  if (linkage == Linkage::kCentroid) return use(Centroid());
  return with_reducible_rule(linkage, use);
}

}  // namespace hk
