#include "engine/passes.h"

#include "linkage/adjusted.h"
#include "linkage/pooling.h"

namespace hk {
namespace {

template <class Use>
auto with_source(const Rows& rows, const Pass& pass, Context& context, Use use) {
  const Points points(rows, pass.rows, pass.measure, context.wide_vectors());
  const Adjusted adjusted(points, false, pass.ward_weights, context.wide_vectors());
  if (!pass.groups) return use(adjusted);
  return use(Pooled(adjusted, *pass.groups, pass.linkage, context));
}

}  // namespace

Shortlists sweep_share(const Rows& rows, const Pass& pass, Share share, Context& context) {
  return with_source(rows, pass, context, [&](const TileSource& source) {
    return sweep(source, pass.length, share, context);
  });
}

void fill_share(const Rows& rows, const Pass& pass, Share share, const Place& place,
                Context& context) {
  with_source(rows, pass, context,
              [&](const TileSource& source) { write_share(source, share, place, context); });
}

Pass Passes::describe(const Groups* groups, Index length) const {
  Pass pass{points_.measure(), linkage_, points_.chosen(), weights_, std::nullopt, length};
  if (groups == nullptr) return pass;
  pass.rows = gather(pass.rows, groups->members);
  if (!weights_.empty()) pass.ward_weights = gather(weights_, groups->members);
  pass.groups = *groups;
  return pass;
}

Shortlists Passes::sweep(const Groups* groups, Index length) const {
  const Pass pass = describe(groups, length);
  return farm_ != nullptr ? farm_->sweep(pass) : sweep_share(points_.rows(), pass, {}, context_);
}

void Passes::fill(const Groups* groups, double* out) const {
  const Pass pass = describe(groups, 0);
  if (farm_ != nullptr) return farm_->fill(pass, out);
  fill_share(
      points_.rows(), pass, {}, [=](Offset, Offset) { return out; }, context_);
}

}  // namespace hk
