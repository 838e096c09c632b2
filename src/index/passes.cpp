#include "index/passes.h"

#include "linkage/adjusted.h"
#include "linkage/pooling.h"

namespace hk {
namespace {

Centres centres_of(const Rows& rows, const Pass& pass, Context& context) {
  Centres centres(rows, pass.rows, pass.weights, pass.linkage, pass.measure, context);
  for (const Merge& merge : pass.merges) centres.merge(merge.a, merge.b, merge.height);
  return centres;
}

template <class Use>
auto with_source(const Rows& rows, const Pass& pass, Context& context, Use use) {
  const bool wide = context.wide_vectors();
  std::unique_ptr<PairSource> objects;
  std::vector<double> weights = pass.weights;
  if (pass.reading == Reading::kCentres) {
    std::optional<Centres> own;
    const Centres& centres =
        pass.centres != nullptr ? *pass.centres : own.emplace(centres_of(rows, pass, context));
    const std::vector<Index> clusters = centres.clusters();
    objects = std::make_unique<LowerBounds>(centres.lower_bounds(clusters));
    weights = centres.weights(clusters);
  } else if (pass.reading == Reading::kBounds) {
    objects = std::make_unique<LowerBounds>(rows, pass.rows, pass.measure, context);
  } else {
    objects = std::make_unique<Points>(rows, pass.rows, pass.measure, wide);
  }
  const Adjusted adjusted(*objects, false, ward_weights(pass.linkage, weights), wide);
  if (!pass.groups) return use(adjusted);
  return use(Pooled(adjusted, *pass.groups, pass.linkage, context));
}

}  // namespace

NeighbourLists lists_share(const Rows& rows, const Pass& pass, Share share, Context& context) {
  return with_source(rows, pass, context, [&](const TileSource& source) {
    return neighbour_pass(source, pass.length, share, context);
  });
}

void fill_share(const Rows& rows, const Pass& pass, Share share, const Place& place,
                Context& context) {
  with_source(rows, pass, context,
              [&](const TileSource& source) { write_share(source, share, place, context); });
}

Centres Passes::centres() const { return centres_of(rows_, plain_, context_); }

Pass Passes::between(const Groups* groups) const {
  Pass pass = plain_;
  if (groups == nullptr) return pass;
  pass.rows = gather(pass.rows, groups->members);
  pass.weights = gather(pass.weights, groups->members);
  pass.groups = *groups;
  return pass;
}

NeighbourLists Passes::run_neighbour_pass(Pass pass, Index length, Reading reading) const {
  pass.length = length;
  pass.reading = reading;
  return remote_ != nullptr ? remote_->neighbour_pass(pass)
                            : lists_share(rows_, pass, {}, context_);
}

NeighbourLists Passes::neighbour_pass(const Groups* groups, Index length, Reading reading) const {
  return run_neighbour_pass(between(groups), length, reading);
}

NeighbourLists Passes::centre_lists(const Centres& centres, const Merges& merges,
                                    Index length) const {
  Pass pass = plain_;
  pass.merges = merges;
  pass.centres = &centres;
  return run_neighbour_pass(std::move(pass), length, Reading::kCentres);
}

void Passes::fill(const Groups* groups, double* out) const {
  const Pass pass = between(groups);
  if (remote_ != nullptr) return remote_->fill(pass, out);
  fill_share(
      rows_, pass, {}, [=](Offset, Offset) { return out; }, context_);
}

}  // namespace hk
