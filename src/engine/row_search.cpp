#include "engine/row_search.h"

#include <algorithm>

#include "base/sort.h"
#include "simd/loops.h"

namespace hk {

RowSearch::RowSearch(const Points& points, Partition& partition, const std::vector<Index>& clusters,
                     const std::vector<Neighbour>& nearest, Linkage linkage, double memory,
                     Context& context)
    : points_(points),
      partition_(partition),
      clusters_(clusters),
      update_{linkage, context.wide_vectors()},
      context_(context),
      lines_(static_cast<Index>(std::min<double>(std::max(memory / sizeof(double) / size(), 8.0), size()))),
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
      hint_(size()),
      cluster_of_(points.size()) {
  for (Index cluster = 0; cluster < size(); ++cluster) {
    note_bulk(cluster);
    hint_[cluster] = nearest[cluster].distance;
    for (Index i = clusters[cluster]; i != kNone; i = partition.next(i)) cluster_of_[i] = cluster;
  }
  pack_columns();
}

void RowSearch::note_bulk(Index cluster) {
  const Bulk bulk = partition_.bulk(clusters_[cluster]);
  weight_[cluster] = partition_.weight(clusters_[cluster]);
  mass_[cluster] = bulk.mass;
  inner_[cluster] = bulk.inner;
}

void RowSearch::pack_columns() {
  column_objects_.clear();
  for (Index object = 0; object < points_.size(); ++object) {
    if (!pinned(cluster_of_[object])) column_objects_.push_back(object);
  }
  columns_.reset();
  columns_.emplace(points_.rows(), gather(points_.chosen(), column_objects_), points_.measure(), update_.wide);
  packed_at_ = merges_;
}

// Frees the line that is cheapest to get back, by size and by how long it has lain unused.
void RowSearch::evict(Index spare) {
  Index victim = kNone;
  double least = kInfinity;
  for (Index line = 0; line < count_of(lines_); ++line) {
    const Index cluster = lines_[line].cluster;
    if (cluster == spare || pinned(cluster)) continue;
    const double worth = members(cluster) / static_cast<double>(uses_ - lines_[line].used + 1);
    if (worth < least) std::tie(least, victim) = std::pair(worth, line);
  }
  // Older rows rely on this one for their distance to its cluster.
  const Index cluster = lines_[victim].cluster;
  const double* row = row_of(cluster, kNone);
  for (Index line = 0; line < count_of(lines_); ++line) {
    if (lines_[line].synced < changed_at_[cluster]) values(line)[cluster] = row[lines_[line].cluster];
  }
  line_of_[cluster] = lines_[victim].cluster = kNone;
  free_.push_back(victim);
}

// `wanted`, and as many more as there are free lines for: those with a close neighbour.
std::vector<Index> RowSearch::likely_next(Index wanted) const {
  const bool has_recent = last_asked_ != kNone && line_of_[last_asked_] != kNone;
  const double* recent = has_recent ? values(line_of_[last_asked_]) : hint_.data();
  const auto room = static_cast<std::size_t>(std::min(count_of(free_), Tile::kRows) - 1);
  std::vector<Keyed> best;
  for (Index k = 0; k < size() && room > 0; ++k) {
    const double key = lesser(recent[k], hint_[k]) + gone_[k];
    if (!(key < (best.size() < room ? kInfinity : best.front().key))) continue;
    if (line_of_[k] != kNone || k == wanted || members(k) > 4) continue;
    best.push_back({key, k});
    std::push_heap(best.begin(), best.end());
    if (best.size() <= room) continue;
    std::pop_heap(best.begin(), best.end());
    best.pop_back();
  }
  std::vector<Index> batch{wanted};
  for (const Keyed& other : best) batch.push_back(other.item);
  return batch;
}

void RowSearch::fetch(const std::vector<Index>& batch) {
  if (merges_ - packed_at_ > columns_->size() / 16) pack_columns();
  const bool greatest = update_.linkage == Linkage::kComplete;
  const Index count = count_of(batch);
  const Index width = columns_->size();
  const Offset stride = ceil_div(width, Points::kPanel) * Points::kPanel + Points::kPanel;
  const Groups groups = partition_.groups(gather(clusters_, batch));
  const std::vector<Index> stored = gather(points_.chosen(), groups.members);
  for (const Index cluster : batch) {
    line_of_[cluster] = free_.back();
    free_.pop_back();
    lines_[line_of_[cluster]] = {cluster, kNone, uses_};  // not synced until it is whole
  }
  const Index total = count_of(groups.members);
  distances_.resize(stride * Tile::kRows);
  for (Index first = 0; first < total; first += Tile::kRows) {
    const Index last = std::min(total, first + Tile::kRows);
    const Index step = columns_->tile_width();
    const double cost = std::max(last - first, 4) * points_.pair_cost() * width;
    context_.parallel_for(ceil_div(width, step), cost, [&](Index task, int) {
      columns_->lines(points_.rows(), {&stored[first], last - first}, task * step,
                             std::min(width, (task + 1) * step), &distances_[task * step], stride);
    });
    context_.parallel_for(count, 2.0 * (last - first) * width, [&](Index g, int) {
      double* row = values(line_of_[batch[g]]);
      for (Index m = std::max(first, groups.start[g]); m < std::min(last, groups.start[g + 1]); ++m) {
        if (m == groups.start[g]) std::fill_n(row, size(), 0.0);
        const double* line = &distances_[(m - first) * stride];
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
    if (free_.empty()) evict(spare);
    fetch(likely_next(cluster));
  }
  Line& own = lines_[line_of_[cluster]];
  double* row = values(line_of_[cluster]);
  for (Index line = 0; own.synced < merges_ && line < count_of(lines_); ++line) {
    const Index other = lines_[line].cluster;
    if (other != kNone && changed_at_[other] > own.synced) row[other] = values(line)[cluster];
  }
  row[cluster] = kNaN;
  own.synced = merges_;
  own.used = ++uses_;
  return row;
}

Neighbour RowSearch::nearest(Index cluster, int /*worker*/) {
  const double* row = row_of(cluster, kNone);
  const double* gone = gone_.data();
  const Neighbour best = vectorised(update_.wide, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    const auto value = [=](auto at) HK_KERNEL { return at(row) + at(gone); };
    const double least = least_value<V>(size(), value);
    return least < kInfinity ? Neighbour{first_equal<V>(size(), least, value), least} : Neighbour();
  });
  hint_[cluster] = best.distance;
  if (changed_at_[cluster] == merges_) last_asked_ = cluster;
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
    lines_[line_of_[merge.a]].synced = changed_at_[merge.a] = ++merges_;
  }
}

}  // namespace hk
