// Loops over arrays of any length, for use inside a kernel.
#pragma once

#include <algorithm>

#include "simd/vec.h"

namespace hk {

// A position in parallel arrays that reads and writes a T at a time.
template <class T>
struct At {
  static constexpr Index kCount = T::kLanes;
  Offset i;
  HK_INLINE T operator()(const double* array) const { return T::load(array + i); }
  HK_INLINE void put(double* array, const T& value) const { value.store(array + i); }

  // The same for values that lie apart: place(i) points to value i.
  template <class Place>
  HK_INLINE T gather(Place place) const {
    if constexpr (T::kLanes == 2) {
      return T(typename T::Real{*place(i), *place(i + 1)});
    } else {
      return T(typename T::Real{*place(i), *place(i + 1), *place(i + 2), *place(i + 3)});
    }
  }
  template <class Place>
  HK_INLINE void scatter(Place place, const T& value) const {
    HK_UNROLL
    for (int lane = 0; lane < T::kLanes; ++lane) *place(i + lane) = value.raw[lane];
  }
  // Starts to fetch the values that are `ahead` further on.
  template <class Place>
  HK_INLINE void request(Offset ahead, Place place) const {
    HK_UNROLL
    for (int lane = 0; lane < T::kLanes; ++lane) __builtin_prefetch(place(i + ahead + lane));
  }
};

template <>
struct At<double> {
  static constexpr Index kCount = 1;
  Offset i;
  HK_INLINE double operator()(const double* array) const { return array[i]; }
  HK_INLINE void put(double* array, double value) const { array[i] = value; }
  template <class Place>
  HK_INLINE double gather(Place place) const {
    return *place(i);
  }
  template <class Place>
  HK_INLINE void scatter(Place place, double value) const {
    *place(i) = value;
  }
  template <class Place>
  HK_INLINE void request(Offset ahead, Place place) const {
    __builtin_prefetch(place(i + ahead));
  }
};

// Calls body(at) on whole vectors, then on the single values that are left.
template <class V, class Body>
HK_INLINE void for_each_value(Offset begin, Offset end, Body body) {
  Offset i = begin;
  for (; i + V::kLanes <= end; i += V::kLanes) body(At<V>{i});
  for (; i < end; ++i) body(At<double>{i});
}

template <class V, class Body>
HK_INLINE void for_each_value(Offset count, Body body) {
  for_each_value<V>(0, count, body);
}

// The least value(at), passing over NaN; infinity if there is none.
template <class V, class Value>
HK_INLINE double least_value(Offset count, Value value) {
  if (count < V::kLanes) {
    double least = kInfinity;
    for (Offset i = 0; i < count; ++i) least = lesser(value(At<double>{i}), least);
    return least;
  }
  // Reading a value twice does no harm, so the end is covered by vectors that overlap.
  V even = lesser(value(At<V>{count - V::kLanes}), kInfinity);
  V odd = lesser(value(At<V>{std::max<Offset>(0, count - 2 * V::kLanes)}), kInfinity);
  for (Offset i = 0; i + 2 * V::kLanes < count; i += 2 * V::kLanes) {
    even = lesser(value(At<V>{i}), even);
    odd = lesser(value(At<V>{i + V::kLanes}), odd);
  }
  return least_lane(lesser(even, odd));
}

// The first position where value(at) equals `wanted`, or `count`.
template <class V, class Value>
HK_INLINE Index first_equal(Index count, double wanted, Value value) {
  Index i = 0;
  for (; i + 16 <= count; i += 16) {
    unsigned found = 0;
    HK_UNROLL
    for (Index k = 0; k < 16; k += V::kLanes) found |= (value(At<V>{i + k}) == wanted).bits() << k;
    if (found != 0) return i + lowest_bit(found);
  }
  for (; i + V::kLanes <= count; i += V::kLanes) {
    const unsigned found = (value(At<V>{i}) == wanted).bits();
    if (found != 0) return i + lowest_bit(found);
  }
  while (i < count && value(At<double>{i}) != wanted) ++i;
  return i;
}

// The sum of value(at), added in eight interleaved parts whatever the vector width.
template <class V, class Value>
HK_INLINE double sum_values(Offset count, Value value) {
  constexpr int kParts = 8;
  V sums[kParts / V::kLanes] = {};
  Offset i = 0;
  for (; i + kParts <= count; i += kParts) {
    HK_UNROLL
    for (int v = 0; v < kParts / V::kLanes; ++v) {
      sums[v] = sums[v] + value(At<V>{i + v * V::kLanes});
    }
  }
  double total = 0;
  HK_UNROLL
  for (int part = 0; part < kParts; ++part) total += sums[part / V::kLanes].raw[part % V::kLanes];
  for (; i < count; ++i) total += value(At<double>{i});
  return total;
}

}  // namespace hk
