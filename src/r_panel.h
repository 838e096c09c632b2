// R's matrices of series as panels that the core may write to.
#pragma once

#include <algorithm>

#include "analysis/panel.h"
#include "base/buffer.h"
#include "r_values.h"

namespace hk {

inline ConstPanel panel_of(SEXP x) {
  const MatrixView view = view_of(x);
  return {view.data, view.rows, view.columns};
}

// A copy of some of the series.
class OwnedPanel {
 public:
  OwnedPanel(ConstPanel x, const std::vector<Index>& chosen)
      : days_(x.days), series_(count_of(chosen)), values_(Offset{days_} * series_) {
    for (Index s = 0; s < series_; ++s) std::copy_n(x[chosen[s]].begin(), days_, view()[s].begin());
  }
  // All series of a matrix, which must have this many days. NULL has no series.
  OwnedPanel(SEXP x, Index days)
      : OwnedPanel(x == R_NilValue ? ConstPanel{nullptr, days, 0} : panel_of(x)) {
    require(days_ == days);
  }

  Panel view() const { return {values_.data(), days_, series_}; }

 private:
  explicit OwnedPanel(ConstPanel x) : OwnedPanel(x, sequence(x.series)) {}

  Index days_;
  Index series_;
  Buffer<double> values_;
};

}  // namespace hk
