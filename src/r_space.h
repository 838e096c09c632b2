// The core's view of R's trees and of the "spaces" in which R/recipe.R has distances measured.
#pragma once

#include <memory>
#include <optional>

#include "analysis/group_pass.h"
#include "metric/points.h"
#include "r_session.h"
#include "tree/dendrogram.h"

namespace hk {

// NULL if the list has no such element.
SEXP element(SEXP list, const char* name);

// `merge` must be an integer matrix of two columns.
inline Dendrogram dendrogram_of(SEXP merge, SEXP height = R_NilValue) {
  const Offset steps = Rf_nrows(merge);
  return {{INTEGER_RO(merge), steps},
          {INTEGER_RO(merge) + steps, steps},
          height == R_NilValue ? Span<const double>() : doubles_of(height)};
}

// The name of the first field of a tree that is malformed or not stored as the core needs, or "".
const char* bad_field(SEXP tree);

class Space {
 public:
  // The rows of crossing() are those of the matrix `others`, if there is one, and are then
  // asked for in unbroken runs.
  Space(SEXP space, SEXP others, Context& context);

  const PairSource& source() const { return *source_; }
  Crossing crossing() const;
  // The core's distances are this many times the true ones.
  double unit() const { return unit_; }

 private:
  Context& context_;
  double scale_ = 1;
  double unit_ = 1;
  std::optional<MatrixView> unprepared_;  // the others, if they are prepared only as they are used
  std::unique_ptr<Rows> rows_;
  std::unique_ptr<Rows> others_;
  std::unique_ptr<PairSource> source_;
};

// From a list of `objects`, `mass` and `sizes`, in order of group.
Members members_of(SEXP list);

}  // namespace hk
