#include "engine/row_search.h"

#include <algorithm>

#include "base/sort.h"
#include "simd/loops.h"

namespace hk {

RowSearch::RowSearch(const Points& points, Partition& partition, const std::vector<Index>& clusters,
                     const Shortlists* lists, Linkage linkage, double memory, Context& context)
    : points_(points),
      partition_(partition),
      clusters_(clusters),
      lists_(lists),
      update_{linkage, context.wide_vectors()},
      context_(context),
      lines_(static_cast<Index>(
          std::min<double>(std::max(memory / sizeof(double) / size(), 8.0), size()))),
      free_(sequence(count_of(lines_))),
      rows_(Offset{count_of(lines_)} * size()),
      // At most a quarter of the lines can then be pinned.
      pin_size_(points.size() / std::clamp(count_of(lines_) / 4, 1, 1024) + 1),
      line_of_(size(), kNone),
      changed_at_(size()),
      weight_(size()),
      mass_(size()),
      inner_(size()),
      gone_(size()),
      floor_given_(size()),
      renewed_(size()),
      cluster_of_(points.size()) {
  for (Index cluster = 0; cluster < size(); ++cluster) {
    note_bulk(cluster);
    for (Index i = clusters[cluster]; i != kNone; i = partition.next(i)) cluster_of_[i] = cluster;
  }
  if (lists == nullptr) return;
  // Lowest floor last.
  by_floor_ = sequence(size());
  std::stable_sort(by_floor_.begin(), by_floor_.end(),
                   [&](Index a, Index b) { return lists->floor(a) > lists->floor(b); });
}

void RowSearch::note_bulk(Index cluster) {
  const Bulk bulk = partition_.bulk(clusters_[cluster]);
  weight_[cluster] = partition_.weight(clusters_[cluster]);
  mass_[cluster] = bulk.mass;
  inner_[cluster] = bulk.inner;
}

void RowSearch::freshen_columns() {
  if (columns_ && merges_ - packed_at_ <= columns_->size() / 16) return;
  column_objects_.clear();
  for (Index object = 0; object < points_.size(); ++object) {
    if (!pinned(cluster_of_[object])) column_objects_.push_back(object);
  }
  columns_.reset();
  columns_.emplace(points_.rows(), gather(points_.chosen(), column_objects_), points_.measure(),
                   update_.wide);
  packed_at_ = merges_;
  stride_ = ceil_div<Offset>(columns_->size(), Points::kPanel) * Points::kPanel + Points::kPanel;
  distances_.resize(stride_ * Tile::kRows);
}

// Measures up to Tile::kRows objects against the columns.
void RowSearch::measure(Span<const Index> objects) {
  const std::vector<Index> stored = gather(points_.chosen(), objects);
  const Index width = columns_->size();
  const Index step = columns_->tile_width();
  const double cost = std::max(count_of(objects), 4) * points_.pair_cost() * width;
  context_.parallel_for(ceil_div(width, step), cost, [&](Index task, int) {
    const Index begin = task * step;
    columns_->lines(points_.rows(), stored, begin, std::min(width, begin + step),
                    measured(0) + begin, stride_);
  });
}

// Finds the nearest unmerged point for `point`, and for those whose floors will be reached next.
void RowSearch::renew(Index point) {
  std::vector<Index> batch{point};
  for (; count_of(batch) < Tile::kRows && !by_floor_.empty(); by_floor_.pop_back()) {
    const Index next = by_floor_.back();
    if (next != point && changed_at_[next] == 0 && renewed_[next].id == kNone)
      batch.push_back(next);
  }
  freshen_columns();
  measure(batch);
  context_.parallel_for(
      count_of(batch), 1.0 * count_of(batch) * columns_->size(), [&](Index r, int) {
        Neighbour best;
        const double* line = measured(r);
        for (Index k = 0; k < columns_->size(); ++k) {
          const Index other = column_objects_[k];
          if (line[k] < best.distance && changed_at_[other] == 0 && other != batch[r])
            best = {other, line[k]};
        }
        renewed_[batch[r]] = best;
      });
}

// An unmerged point need only be compared with other such points; see merge_in_order().
Neighbour RowSearch::nearest_point(Index point) {
  for (const Neighbour& other : lists_->of(point)) {
    if (changed_at_[other.id] == 0) return other;
  }
  Neighbour& known = renewed_[point];
  if (known.id == kNone && std::exchange(floor_given_[point], 1) == 0)
    return {kNone, lists_->floor(point)};
  if (known.id == kNone || changed_at_[known.id] > 0) renew(point);
  return known;
}

// Frees the line that is cheapest to get back, by size and by how long it has lain unused.
void RowSearch::evict(Index spare) {
  Index victim = kNone;
  double least = kInfinity;
  for (Index line = 0; line < count_of(lines_); ++line) {
    const Index cluster = lines_[line].cluster;
    if (cluster == kNone || cluster == spare || pinned(cluster)) continue;
    const double worth = members(cluster) / static_cast<double>(uses_ - lines_[line].used + 1);
    if (worth < least) std::tie(least, victim) = std::pair(worth, line);
  }
  // Older rows rely on this one for their distance to its cluster.
  const Index cluster = lines_[victim].cluster;
  const double* row = changed_at_[cluster] > 0 ? row_of(cluster, kNone) : nullptr;
  for (Index line = 0; row != nullptr && line < count_of(lines_); ++line) {
    if (lines_[line].cluster != kNone && lines_[line].synced < changed_at_[cluster])
      values(line)[cluster] = row[lines_[line].cluster];
  }
  line_of_[cluster] = lines_[victim].cluster = kNone;
  free_.push_back(victim);
}

// `wanted`, and `room` more: those nearest to the large cluster that was last asked about.
std::vector<Index> RowSearch::likely_next(Index wanted, std::size_t room) const {
  const bool has_recent = last_asked_ != kNone && line_of_[last_asked_] != kNone;
  if (!has_recent) return {wanted};
  const double* recent = values(line_of_[last_asked_]);
  // Only the very nearest are considered, so that far-fetched guesses do not push out good ones.
  std::vector<Keyed> best(Tile::kRows, {kInfinity, wanted});
  for (Index k = 0; k < size(); ++k) {
    if (!(recent[k] + gone_[k] < best.front().key)) continue;
    std::pop_heap(best.begin(), best.end());
    best.back() = {recent[k], k};
    std::push_heap(best.begin(), best.end());
  }
  std::sort_heap(best.begin(), best.end());
  std::vector<Index> batch{wanted};
  for (const Keyed& other : best) {
    const Index k = other.item;
    if (batch.size() <= room && line_of_[k] == kNone && k != wanted && members(k) <= 4)
      batch.push_back(k);
  }
  return batch;
}

void RowSearch::fetch(const std::vector<Index>& batch) {
  freshen_columns();
  const bool greatest = update_.linkage == Linkage::kComplete;
  const Index count = count_of(batch);
  const Index width = columns_->size();
  const Groups groups = partition_.groups(gather(clusters_, batch));
  for (const Index cluster : batch) {
    line_of_[cluster] = free_.back();
    free_.pop_back();
    lines_[line_of_[cluster]] = {cluster, kNone, uses_, true};  // not synced until it is whole
  }
  const Index total = count_of(groups.members);
  for (Index first = 0; first < total; first += Tile::kRows) {
    const Index last = std::min(total, first + Tile::kRows);
    measure({&groups.members[first], last - first});
    context_.parallel_for(count, 2.0 * (last - first) * width, [&](Index g, int) {
      double* row = values(line_of_[batch[g]]);
      for (Index m = std::max(first, groups.start[g]); m < std::min(last, groups.start[g + 1]);
           ++m) {
        if (m == groups.start[g]) std::fill_n(row, size(), 0.0);
        const double* line = measured(m - first);
        const double mass = groups.mass[m];
        for (Index k = 0; k < width; ++k) {
          const Index object = column_objects_[k];
          double& pooled = row[cluster_of_[object]];
          pooled = greatest ? Complete::combine(pooled, line[k])
                            : pooled + Mean::term(mass, partition_.mass(object), line[k]);
        }
      }
    });
  }
  context_.parallel_for(count, 3.0 * count * size(), [&](Index g, int) {
    double* row = values(line_of_[batch[g]]);
    // On distances scaled by Ward's factor, Ward's terms would be twice the mean's.
    const double scale = is_ward(update_.linkage) ? 2 : 1;
    const Bulk own = groups.bulk(g);
    with_rule(update_.linkage, [&](auto rule) {
      vectorised(update_.wide, [&](auto target) HK_KERNEL {
        for_each_value<Vec<decltype(target)>>(size(), [&](auto at) HK_KERNEL {
          at.put(row, rule.finish(scale * at(row), own, at(mass_.data()), at(inner_.data())));
        });
      });
    });
    for (Index line = 0; line < count_of(lines_); ++line) {
      const Line& other = lines_[line];
      if (other.cluster == kNone || other.synced == kNone || !pinned(other.cluster)) continue;
      row[other.cluster] = values(line)[batch[g]];
    }
  });
  for (const Index cluster : batch) lines_[line_of_[cluster]].synced = merges_;
}

// Never evicts `spare`. A merge changes only the row of the union, so other rows catch up from it.
double* RowSearch::row_of(Index cluster, Index spare) {
  if (line_of_[cluster] == kNone) {
    // Four rows cost little more than one. Beyond that, guess as much as guessing has paid.
    const Index wanted = std::min(
        {Tile::kRows, 4 + std::exchange(good_guesses_, 0) / 2 * 4, count_of(lines_) / 4 + 1});
    const std::vector<Index> batch = likely_next(cluster, wanted - 1);
    while (free_.size() < batch.size()) evict(spare);
    fetch(batch);
  }
  Line& own = lines_[line_of_[cluster]];
  double* row = values(line_of_[cluster]);
  for (Index line = 0; own.synced < merges_ && line < count_of(lines_); ++line) {
    const Index other = lines_[line].cluster;
    if (other != kNone && changed_at_[other] > own.synced) row[other] = values(line)[cluster];
  }
  row[cluster] = kNaN;
  good_guesses_ += static_cast<Index>(std::exchange(own.guessed, false));
  own.synced = merges_;
  own.used = ++uses_;
  return row;
}

Neighbour RowSearch::nearest(Index cluster, int /*worker*/) {
  if (lists_ != nullptr && changed_at_[cluster] == 0) return nearest_point(cluster);
  const double* row = row_of(cluster, kNone);
  const double* gone = gone_.data();
  const Neighbour best = vectorised(update_.wide, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    const auto value = [=](auto at) HK_KERNEL { return at(row) + at(gone); };
    const double least = least_value<V>(size(), value);
    return least < kInfinity ? Neighbour{first_equal<V>(size(), least, value), least} : Neighbour();
  });
  if (last_asked_ == kNone || 4 * members(cluster) > members(last_asked_)) last_asked_ = cluster;
  return best;
}

void RowSearch::merge(Span<const Merge> merges) {
  for (const Merge& merge : merges) {
    double* row = row_of(merge.a, merge.b);
    update_(row, row_of(merge.b, merge.a), weight_.data(), size(),
            {weight_[merge.a], weight_[merge.b], merge.height});
    const Index freed = std::exchange(line_of_[merge.b], kNone);
    lines_[freed].cluster = kNone;
    free_.push_back(freed);
    for (Index i = clusters_[merge.b]; i != kNone; i = partition_.next(i)) cluster_of_[i] = merge.a;
    partition_.merge(clusters_[merge.a], clusters_[merge.b], merge.height);
    note_bulk(merge.a);
    gone_[merge.b] = kNaN;
    lines_[line_of_[merge.a]].synced = changed_at_[merge.a] = changed_at_[merge.b] = ++merges_;
  }
}

}  // namespace hk
