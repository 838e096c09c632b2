// Sends passes to other machines through R (see R/workers.R).
#pragma once

#include "index/passes.h"
#include "r_session.h"

namespace hk {

class RWorkers : public RemoteWorkers {
 public:
  // R's scatter(pass, parts, receive) has core_run_share() run on each share of a pass, in at least
  // `parts` parts, and hands each result to core_receive_share(receive, result).
  RWorkers(SEXP scatter, Context& context) : scatter_(scatter), context_(context) {}

  void note_scale(double scale) override { scale_ = scale; }
  void note_kept(const std::vector<Index>& rows) override { kept_ = rows; }
  NeighbourLists neighbour_pass(Measure measure, const Progress& progress,
                                const std::vector<Index>& clusters, const Query& query) override;
  void fill(Measure measure, const Progress& progress, const std::vector<Index>& clusters,
            Index rows, double* out) override;

 private:
  // A query of length 0 asks for a matrix.
  void scatter(Measure measure, const Progress& progress, const std::vector<Index>& clusters,
               const Query& query, double parts, std::function<void(SEXP)> receive) const;

  SEXP scatter_;
  Context& context_;
  double scale_ = 1;
  std::vector<Index> kept_;
};

}  // namespace hk
