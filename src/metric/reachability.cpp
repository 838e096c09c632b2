#include "metric/reachability.h"

namespace hk {
namespace {

class Reachabilities : public ComputedPairs {
 public:
  Reachabilities(std::unique_ptr<ComputedPairs> distances, std::vector<double> cores)
      : distances_(std::move(distances)), cores_(std::move(cores)) {}

  Index size() const override { return distances_->size(); }
  double pair_cost() const override { return 0.5 + distances_->pair_cost(); }
  void prepare(Context& context) const override { distances_->prepare(context); }

  void lines(Span<const Index> rows, Index begin, Index end, double* out,
             Offset stride) const override {
    distances_->lines(rows, begin, end, out, stride);
    for (Offset r = 0; r < rows.size(); ++r) {
      raise_to_cores(cores_[rows[r]], Span<const double>(cores_).slice(begin, end),
                     out + r * stride);
    }
  }
  void block(Span<const Index> rows, Span<const Index> columns, double* out) const override {
    distances_->block(rows, columns, out);
    for (const Index row : rows) {
      for (const Index column : columns) raise_to_cores(cores_[row], {&cores_[column], 1}, out++);
    }
  }

 private:
  std::unique_ptr<ComputedPairs> distances_;
  std::vector<double> cores_;
};

}  // namespace

std::unique_ptr<ComputedPairs> ReachabilitySource::distances(Span<const Index> objects) const {
  return std::make_unique<Reachabilities>(source_.distances(objects), gather(cores_, objects));
}

std::unique_ptr<ComputedPairs> ReachabilitySource::quick_distances(Span<const Index> objects,
                                                                   Context& context) const {
  return std::make_unique<Reachabilities>(source_.quick_distances(objects, context),
                                          gather(cores_, objects));
}

}  // namespace hk
