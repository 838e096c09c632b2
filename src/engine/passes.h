// The two passes over all pairs of clusters that a fit from data is made of. They are nearly all of
// its work, so they can be split into shares and sent to other machines.
#pragma once

#include <optional>
#include <vector>

#include "engine/shortlists.h"
#include "linkage/partition.h"
#include "metric/points.h"
#include "metric/triangle.h"

namespace hk {

// With the prepared rows, this is all that a pass needs.
struct Pass {
  Measure measure;
  Linkage linkage;
  std::vector<Index> rows;           // the objects, group by group
  std::vector<double> ward_weights;  // by object, or none
  std::optional<Groups> groups;      // or else each object stands alone
  Index length = 0;                  // of the shortlists; 0 for a pass that fills a matrix

  Index size() const { return groups ? groups->size() : count_of(rows); }
};

// A share has the same bits as its part of the whole.
Shortlists sweep_share(const Rows& rows, const Pass& pass, Share share, Context& context);
void fill_share(const Rows& rows, const Pass& pass, Share share, const Place& place,
                Context& context);

// Other machines.
class Farm {
 public:
  virtual ~Farm() = default;
  // How the rows that passes refer to were made from the data.
  virtual void note_scale(double scale) = 0;
  virtual void note_kept(const std::vector<Index>& rows) = 0;
  virtual Shortlists sweep(const Pass& pass) = 0;
  virtual void fill(const Pass& pass, double* out) = 0;
};

// Runs passes on the distances between `points`: here, or on the farm if there is one.
class Passes {
 public:
  Passes(const Points& points, Linkage linkage, std::vector<double> ward_weights, Farm* farm,
         Context& context)
      : points_(points),
        linkage_(linkage),
        weights_(std::move(ward_weights)),
        farm_(farm),
        context_(context) {}

  const Points& points() const { return points_; }
  const std::vector<double>& ward_weights() const { return weights_; }
  // Between `groups`, or between the points if that is null.
  Shortlists sweep(const Groups* groups, Index length) const;
  void fill(const Groups* groups, double* out) const;

 private:
  Pass describe(const Groups* groups, Index length) const;

  const Points& points_;
  Linkage linkage_;
  std::vector<double> weights_;
  Farm* farm_;
  Context& context_;
};

}  // namespace hk
