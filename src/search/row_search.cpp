#include "search/row_search.h"

#include <algorithm>
#include <optional>

#include "linkage/reduce.h"
#include "linkage/update.h"

namespace hk {
namespace {

// A row has a place for each cluster that was active at the last packing. It learns of later merges
// from a log, when it is next used.
class RowSearch : public NeighbourSearch {
 public:
  RowSearch(const Points& points, Partition& partition, const std::vector<Index>& clusters,
            Linkage linkage, double memory, Context& context)
      : points_(points),
        partition_(partition),
        clusters_(clusters),
        update_{linkage, context.wide_vectors()},
        context_(context),
        row_at_(size(), kNone),
        place_of_(size()),
        cluster_at_(sequence(size())),
        room_(Offset{size()} *
              static_cast<Offset>(std::clamp(memory / sizeof(double) / size(), 8.0, 8.0 + size()))),
        tiles_(context.threads()) {
    // At most a quarter of the rows can then be pinned.
    pin_size_ = points.size() / std::min(most_rows() / 4, 256) + 1;
    pack();
  }

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return size(); }
  bool concurrent() const override { return false; }

  Neighbour nearest(Index cluster, int /*worker*/) override {
    const double* row = row_of(cluster);
    return vectorised(update_.wide, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      const Least least = first_least<V>(width(), [=](auto at) HK_KERNEL { return at(row); });
      if (least.value == kInfinity) return Neighbour();
      return Neighbour{cluster_at_[least.place], least.value};
    });
  }

  void merge(Span<const Merge> merges) override {
    for (const Merge& merge : merges) {
      const Index a = place_of_[merge.a];
      const Index b = place_of_[merge.b];
      const Join join{weight_[a], weight_[b], merge.height};
      double* row = row_of(merge.a);
      update_(row, row_of(merge.b), weight_.data(), width(), join);
      row[a] = row[b] = kNaN;
      log_.push_back({a, b, join});
      rows_[row_at_[merge.a]].synced = count_of(log_);
      release(merge.b);
      weight_[a] += weight_[b];
      partition_.merge(clusters_[merge.a], clusters_[merge.b], merge.height);
    }
    if (count_of(log_) > width() / 8) pack();
  }

 private:
  struct Row {
    Index cluster;
    double* values;    // NaN for the cluster itself and for those that are gone
    Index synced = 0;  // with this much of the log
    Offset used = 0;
  };
  struct Step {
    Index a;
    Index b;
    Join join;
  };

  Index width() const { return count_of(cluster_at_); }
  Index most_rows() const {
    return static_cast<Index>(std::min<Offset>(room_.size() / width(), size() + 8));
  }
  Index members(Index cluster) const { return partition_.size(clusters_[cluster]); }
  // A large cluster keeps its row, so that its members need never be measured again.
  bool pinned(Index cluster) const {
    return row_at_[cluster] != kNone && members(cluster) >= pin_size_;
  }

  void pack() {
    std::vector<Index> active;
    std::copy_if(cluster_at_.begin(), cluster_at_.end(), std::back_inserter(active),
                 [&](Index cluster) { return members(cluster) > 0; });
    const auto last_measured = std::stable_partition(
        active.begin(), active.end(), [&](Index cluster) { return !pinned(cluster); });
    const std::vector<Index> old_places = gather(place_of_, active);
    // Rows shrink, so in order of address none overwrites one that is yet to move.
    std::sort(rows_.begin(), rows_.end(),
              [](const Row& x, const Row& y) { return x.values < y.values; });
    std::vector<double> packed(active.size());
    for (Index at = 0; at < count_of(rows_); ++at) {
      Row& row = rows_[at];
      catch_up(row);
      for (Index k = 0; k < count_of(active); ++k) packed[k] = row.values[old_places[k]];
      row.values = room_.data() + Offset{at} * count_of(active);
      std::copy(packed.begin(), packed.end(), row.values);
      row.synced = 0;
      row_at_[row.cluster] = at;
      context_.checkpoint();
    }
    log_.clear();
    spare_.clear();
    const std::vector<Index> names = gather(clusters_, active);
    groups_ = partition_.groups({names.data(), last_measured - active.begin()});
    group_of_ = groups_.group_of_members();
    weight_ = partition_.weights(names);
    cluster_at_ = std::move(active);
    for (Index place = 0; place < width(); ++place) place_of_[cluster_at_[place]] = place;
    for (Index at = most_rows() - 1; at >= count_of(rows_); --at)
      spare_.push_back(room_.data() + Offset{at} * width());
    columns_.reset();
    columns_.emplace(points_.rows(), gather(points_.chosen(), groups_.members), points_.measure(),
                     update_.wide);
  }

  void catch_up(Row& row) const {
    const double weight = partition_.weight(clusters_[row.cluster]);
    double* values = row.values;
    with_reducible_rule(update_.linkage, [&](auto rule) {
      for (const Step& step : Span<const Step>(log_).slice(row.synced, count_of(log_))) {
        values[step.a] =
            rule.update(values[step.a], std::exchange(values[step.b], kNaN), weight, step.join);
      }
    });
    row.synced = count_of(log_);
  }

  void release(Index cluster) {
    const Index at = std::exchange(row_at_[cluster], kNone);
    spare_.push_back(rows_[at].values);
    std::swap(rows_[at], rows_.back());
    rows_.pop_back();
    if (at < count_of(rows_)) row_at_[rows_[at].cluster] = at;
  }

  // The row that is cheapest to get back, by size and by how long it has lain unused. It is never
  // the one that was used last.
  Index least_wanted() const {
    Index victim = kNone;
    double least = kInfinity;
    for (const Row& row : rows_) {
      const double worth = members(row.cluster) / static_cast<double>(uses_ - row.used);
      if (worth < least && !pinned(row.cluster))
        std::tie(least, victim) = std::pair(worth, row.cluster);
    }
    return victim;
  }

  // The distances from `own`, one group, to the groups that start among members begin to end - 1.
  template <class Rule>
  void pool(const Groups& own, const std::vector<Index>& rows, Index begin, Index end, double* out,
            Tile& tile) const {
    // Ward's terms, on distances scaled by its factor, are twice those of the mean.
    constexpr bool kWard = std::is_same_v<Rule, Ward>;
    using Reduction = std::conditional_t<kWard, Mean, Rule>;
    const auto first_from = [&](Index member) {
      return member == 0 ? 0 : group_of_[member - 1] + 1;
    };
    const Index first = first_from(begin);
    const Index last = first_from(end);
    const Index step = std::min(Tile::kColumns, columns_->tile_width());
    std::array<double, Tile::kColumns> totals{};
    totals.fill(Rule::kEmpty);
    std::fill(out + first, out + last, Rule::kEmpty);
    for (Index from = groups_.start[first] / 8 * 8; from < groups_.start[last]; from += step) {
      const Index wanted = std::max(from, groups_.start[first]);
      const Index to = std::min(from + step, groups_.start[last]);
      for (Index m = 0; m < count_of(rows); ++m) {
        if (m % Tile::kRows == 0) {
          if (m > 0) context_.checkpoint();
          columns_->lines(points_.rows(), {&rows[m], std::min(Tile::kRows, count_of(rows) - m)},
                          from, to, tile.line(0), Tile::kStride);
        }
        reduce_segment<Reduction>({m, wanted, to, tile.line(m % Tile::kRows) + (wanted - from)},
                                  own.mass[m] * (kWard ? 2 : 1), groups_.mass.data(), wanted,
                                  totals.data(), update_.wide);
      }
      reduce_groups<Rule>({totals.data(), to - wanted}, group_of_.data() + wanted, 0, out);
    }
    finish_line<Rule>(own.bulk(0), groups_, first, last, out + first, update_.wide);
  }

  void fetch(Index cluster) {
    if (spare_.empty()) release(least_wanted());
    Row row{cluster, spare_.back()};
    spare_.pop_back();
    double* values = row.values;
    const Groups own = partition_.groups({&clusters_[cluster], 1});
    const std::vector<Index> rows = gather(points_.chosen(), own.members);
    const double cost = (count_of(rows) + 2) * points_.pair_cost();
    context_.parallel_ranges(
        columns_->size(), std::min(cost, 20.0), [&](Index begin, Index end, int worker) {
          with_reducible_rule(update_.linkage, [&](auto rule) {
            pool<decltype(rule)>(own, rows, begin, end, values, tiles_[worker]);
          });
        });
    std::fill(values + groups_.size(), values + width(), 0.0);
    catch_up(row);
    for (Row& other : rows_) {
      if (!pinned(other.cluster)) continue;
      catch_up(other);
      values[place_of_[other.cluster]] = other.values[place_of_[cluster]];
    }
    values[place_of_[cluster]] = kNaN;
    row_at_[cluster] = count_of(rows_);
    rows_.push_back(row);
  }

  double* row_of(Index cluster) {
    if (row_at_[cluster] == kNone) fetch(cluster);
    Row& row = rows_[row_at_[cluster]];
    catch_up(row);
    row.used = ++uses_;
    return row.values;
  }

  const Points& points_;
  Partition& partition_;
  const std::vector<Index>& clusters_;
  Updater update_;
  Context& context_;
  Index pin_size_ = 0;
  Offset uses_ = 0;
  std::vector<Row> rows_;
  std::vector<double*> spare_;
  std::vector<Step> log_;
  // By cluster.
  std::vector<Index> row_at_;
  std::vector<Index> place_of_;
  // By place.
  std::vector<Index> cluster_at_;
  std::vector<double> weight_;
  // The clusters that were not pinned at the last packing. They have the first places.
  Groups groups_;
  std::vector<Index> group_of_;
  std::optional<Points> columns_;
  Buffer<double> room_;  // for all rows
  std::vector<Tile> tiles_;
};

}  // namespace

std::unique_ptr<NeighbourSearch> row_search(const Points& points, Partition& partition,
                                            const std::vector<Index>& clusters, Linkage linkage,
                                            double memory, Context& context) {
  return std::make_unique<RowSearch>(points, partition, clusters, linkage, memory, context);
}

}  // namespace hk
