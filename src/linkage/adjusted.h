// Distances as a linkage starts from them: squared, or scaled for Ward by the weights of the rows.
#pragma once

#include <vector>

#include "linkage/linkage.h"
#include "metric/pair_source.h"

namespace hk {

// The weights by which Ward scales the first distances, or none if it need not.
inline std::vector<double> ward_weights(Linkage linkage, const std::vector<double>& weights) {
  const auto is_one = [](double weight) { return weight == 1; };
  const bool scales = is_ward(linkage) && !std::all_of(weights.begin(), weights.end(), is_one);
  return scales ? weights : std::vector<double>();
}

class AdjustedTiles : public TileSource {
 public:
  // `base` must outlive this. Without `ward_weights` there is no scaling. With `on_roots`
  // the scaling is that of the squares, though the values stay unsquared.
  AdjustedTiles(const TileSource& base, bool square, std::vector<double> ward_weights, bool wide,
                bool on_roots = false)
      : base_(base),
        square_(square),
        weights_(std::move(ward_weights)),
        wide_(wide),
        on_roots_(on_roots) {}

  Index size() const override { return base_.size(); }
  double pair_cost() const override { return base_.pair_cost(); }
  Index tile_width() const override {
    return changes() ? std::min(Tile::kColumns, base_.tile_width()) : base_.tile_width();
  }
  void tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const override;
  // Adjusts a block of the base's distances in place.
  void adjust(Span<const Index> rows, Span<const Index> columns, double* values) const;

 private:
  bool changes() const { return square_ || !weights_.empty(); }
  template <class T>
  HK_INLINE T factor(double weight, const T& other_weight) const {
    const T factor = Ward::factor(weight, other_weight);
    return on_roots_ ? root(factor) : factor;
  }

  const TileSource& base_;
  bool square_;
  std::vector<double> weights_;
  bool wide_;
  bool on_roots_;
};

// The same for distances that can be looked up at will.
class Adjusted : public PairSource {
 public:
  Adjusted(const PairSource& base, bool square, std::vector<double> ward_weights, bool wide,
           bool on_roots = false)
      : base_(base), tiles_(base, square, std::move(ward_weights), wide, on_roots) {}

  Index size() const override { return tiles_.size(); }
  double pair_cost() const override { return tiles_.pair_cost(); }
  Index tile_width() const override { return tiles_.tile_width(); }
  void tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const override {
    tiles_.tile(rows, begin, end, tile);
  }
  void block(Span<const Index> rows, Span<const Index> columns, double* out) const override {
    base_.block(rows, columns, out);
    tiles_.adjust(rows, columns, out);
  }

 private:
  const PairSource& base_;
  AdjustedTiles tiles_;
};

}  // namespace hk
