// What the core throws when it cannot go on. The R side words the message.
#pragma once

#include <exception>
#include <utility>
#include <vector>

#include "base/types.h"

namespace hk {

struct Failure : std::exception {
  Failure(const char* cause, std::vector<Index> rows, double bytes = 0)
      : cause(cause), rows(std::move(rows)), bytes(bytes) {}
  const char* what() const noexcept override { return cause; }

  const char* cause;        // the subclass of the R condition
  std::vector<Index> rows;  // the offending objects, if any
  double bytes;             // the memory that was needed, if that is the cause
};

inline Failure missing_distance(Index a, Index b) {
  return {"missing_distance", a < b ? std::vector<Index>{a, b} : std::vector<Index>{b, a}};
}

// Runs `work`, which numbers its objects 0, 1, ..., and reports a failure in terms of `rows`.
template <class Work>
auto blaming(const std::vector<Index>& rows, Work work) {
  try {
    return work();
  } catch (Failure& failure) {
    failure.rows = gather(rows, failure.rows);
    throw;
  }
}

}  // namespace hk
