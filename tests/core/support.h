// What the core's tests share: a host, random rows, and a run on several kinds of machine.
#pragma once

#include <testthat/vendor/catch.h>

#include <cmath>
#include <random>
#include <vector>

#include "base/context.h"
#include "simd/vec.h"
#include "tree/merges.h"

namespace hk {

using Numbers = std::vector<double>;

struct QuietHost : Host {
  void poll(const char* /*stage*/, double /*fraction_done*/) override {}
  bool can_spare(double /*bytes*/) override { return true; }
  std::unique_ptr<ThreadPool> lend_pool() override { return std::move(idle); }
  void keep_pool(std::unique_ptr<ThreadPool> pool) override { idle = std::move(pool); }

  std::unique_ptr<ThreadPool> idle;
};

// Uniform between -0.5 and 0.5, and the same with every standard library.
inline const Numbers& random_values() {
  static const Numbers values = [] {
    std::mt19937_64 random(1);
    Numbers drawn(100000);
    for (double& value : drawn) value = std::ldexp(static_cast<double>(random() >> 11), -53) - 0.5;
    return drawn;
  }();
  return values;
}

inline MatrixView rows_of(const Numbers& values, Index n, Index p) {
  return {values.data(), n, p, p, 1};
}

inline MatrixView random_rows(Index n, Index p) { return rows_of(random_values(), n, p); }

// The result of `work`, which must not depend on the threads or the width of the vectors.
template <class Work>
Numbers same_everywhere(Work work) {
  static QuietHost host;
  Context one(host, 1, false);
  Context many(host, 4, has_wide_vectors());
  Numbers result = work(one);
  const bool same_bits = work(many) == result;
  CHECK(same_bits);
  return result;
}

inline Numbers heights_of(const Merges& merges) {
  Numbers heights;
  for (const Merge& merge : merges) heights.push_back(merge.height);
  return heights;
}

}  // namespace hk
