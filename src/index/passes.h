// The two passes over all pairs of clusters that a fit from data is made of. They are nearly all of
// its work, so they can be split into shares and sent to other machines.
#pragma once

#include <optional>
#include <vector>

#include "index/neighbour_lists.h"
#include "linkage/centres.h"
#include "linkage/partition.h"
#include "metric/triangle.h"

namespace hk {

// What a pass reads.
enum class Reading { kDistances, kBounds, kCentres };

// With the prepared rows, this is all that a pass needs.
struct Pass {
  Measure measure;
  Linkage linkage;
  Reading reading;
  std::vector<Index> rows;       // the objects, group by group
  std::vector<double> weights;   // by object
  std::optional<Groups> groups;  // or else each object stands alone
  Merges merges;                 // that made the clusters, for a pass over centres
  Index length;                  // of the neighbour lists; 0 for a pass that fills a matrix

  // What those merges lead to, if that is at hand.
  const Centres* centres = nullptr;

  Index size() const { return groups ? groups->size() : count_of(rows) - count_of(merges); }
};

// A share has the same bits as its part of the whole.
NeighbourLists lists_share(const Rows& rows, const Pass& pass, Share share, Context& context);
void fill_share(const Rows& rows, const Pass& pass, Share share, const Place& place,
                Context& context);

// Other machines.
class RemoteWorkers {
 public:
  virtual ~RemoteWorkers() = default;
  // How the rows that passes refer to were made from the data.
  virtual void note_scale(double scale) = 0;
  virtual void note_kept(const std::vector<Index>& rows) = 0;
  virtual NeighbourLists neighbour_pass(const Pass& pass) = 0;
  virtual void fill(const Pass& pass, double* out) = 0;
};

// Runs the passes of one fit: here, or on the remote workers if there are any.
class Passes {
 public:
  // Object i is row objects[i]. `measure` gives squares if the linkage works on them.
  Passes(const Rows& rows, std::vector<Index> objects, std::vector<double> weights, Measure measure,
         Linkage linkage, RemoteWorkers* remote, Context& context)
      : rows_(rows),
        plain_{measure, linkage, Reading::kDistances, std::move(objects), std::move(weights), {},
               {},      0},
        remote_(remote),
        context_(context) {}

  Linkage linkage() const { return plain_.linkage; }
  const std::vector<double>& weights() const { return plain_.weights; }
  Centres centres() const;

  // Between `groups`, or between the objects if that is null.
  NeighbourLists neighbour_pass(const Groups* groups, Index length, Reading reading) const;
  void fill(const Groups* groups, double* out) const;
  // Lower bounds between the clusters that `merges` have left in `centres`, in order of name.
  NeighbourLists centre_lists(const Centres& centres, const Merges& merges, Index length) const;

 private:
  Pass between(const Groups* groups) const;
  NeighbourLists run_neighbour_pass(Pass pass, Index length, Reading reading) const;

  const Rows& rows_;
  Pass plain_;
  RemoteWorkers* remote_;
  Context& context_;
};

}  // namespace hk
