#include "engine/replay.h"

#include <algorithm>
#include <cmath>

#include "simd/loops.h"

namespace hk {
namespace {

// Each row keeps a lower bound for each block of this many columns, so that a fresh look for its
// nearest reads one block and not the whole row.
constexpr Index kBlock = 256;
// Walking down a column misses the cache at every step. This many rows are requested early.
constexpr Index kLookAhead = 24;
// Below this many rows the matrix is in cache, and a second core would only fight for it.
constexpr Index kRowsToShare = 1200;

// std::lower_bound, without branches to mispredict.
Index count_below(const Index* sorted, Index count, Index value) {
  Index below = 0;
  for (; count > 1; count -= count / 2)
    below += sorted[below + count / 2 - 1] < value ? count / 2 : 0;
  return below + static_cast<Index>(count == 1 && sorted[below] < value);
}

class Replay {
 public:
  Replay(Triangle& matrix, std::vector<double> weights, const Updater& update, Context& context)
      : d_(matrix.writable()),
        n_(matrix.size()),
        origin_(n_),
        label_(sequence(n_)),
        weight_(std::move(weights)),
        update_(update),
        context_(context),
        floor_(Offset{ceil_div(n_, kBlock)} * n_) {
    for (Index row = 0; row < n_; ++row) origin_[row] = row_origin(n_, row);
    reset();
  }

  // Must be called for every row before run().
  void admit_row(Index row) {
    const double* values = d_ + (origin_[row] + row + 1);
    const Index count = n_ - row - 1;
    const double size = vectorised(update_.wide, [&](auto target) HK_KERNEL {
      return sum_values<Vec<decltype(target)>>(
          count, [=](auto at) HK_KERNEL { return magnitude(at(values)); });
    });
    if (!(size < kLargestSafe)) {
      for (Index k = 0; k < count; ++k) {
        if (!(values[k] > -kInfinity)) throw missing_distance(row, row + 1 + k);
      }
      if (!update_.careful && !only_compares(update_.linkage)) throw OutOfRange();
    }
    index_row(row);
  }

  Attempt run(double margin) {
    const Index steps = n_ - 1;
    Attempt result;
    result.merges.reserve(steps);
    context_.begin_stage("Merging", static_cast<double>(pair_count(n_)));
    rank_blocks();
    for (Index step = 0; step < steps; ++step) {
      if (n_ > kBlock / 2 && count_of(alive_) < n_ / 2) compact();
      const Index i = closest_row();
      const double height = nearest_[i];
      result.merges.push_back({label_[i], label_[neighbour_[i]], height});
      if (step == steps - 1) break;
      // Infinity less infinity has no value.
      if (height == kInfinity && is_geometric(update_.linkage)) {
        throw Failure("infinite_distance", {label_[i], label_[neighbour_[i]]});
      }
      const double rival = merge(i, neighbour_[i], margin > 0);
      result.near_tie |= within(rival, height, margin);
      if (n_ > kBlock) context_.advance(count_of(alive_));
    }
    return result;
  }

 private:
  struct Step {
    Index i;
    Index j;
    Join join;
    bool watch_rivals;
  };

  Index blocks() const { return ceil_div(n_, kBlock); }
  Index block_end(Index block) const { return std::min(n_, (block + 1) * kBlock); }
  double& floor(Index block, Index row) const { return floor_[Offset{block} * n_ + row]; }
  Index place_of(Index row) const { return count_below(alive_.data(), count_of(alive_), row); }

  void reset() {
    alive_ = sequence(n_);
    gone_.assign(n_, 0);
    nearest_.resize(n_);
    neighbour_.resize(n_);
    block_nearest_.resize(blocks());
    block_rival_.assign(blocks(), kInfinity);
  }

  template <class V>
  HK_INLINE double least_in_block(Index row, Index block) const {
    const Index begin = std::max(row + 1, block * kBlock);
    const double* values = d_ + (origin_[row] + begin);
    const double* gone = gone_.data() + begin;
    return least_value<V>(block_end(block) - begin,
                          [=](auto at) HK_KERNEL { return at(values) + at(gone); });
  }

  void set_floors(Index row, Index first_block, Index last_block) {
    vectorised(update_.wide, [&](auto target) HK_KERNEL {
      for (Index block = std::max(first_block, (row + 1) / kBlock); block < last_block; ++block) {
        floor(block, row) = least_in_block<Vec<decltype(target)>>(row, block);
      }
    });
  }

  void index_row(Index row) {
    set_floors(row, 0, blocks());
    find_nearest(row, true);
  }

  // The first block with the least floor holds the answer, once its floor is known to be exact.
  void find_nearest(Index row, bool floors_exact) {
    vectorised(update_.wide, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      for (Index exact = kNone;;) {
        Index best = kNone;
        double least = kInfinity;
        for (Index block = (row + 1) / kBlock, last = blocks(); block < last; ++block) {
          best = floor(block, row) < least ? block : best;
          least = lesser(floor(block, row), least);
        }
        if (best == kNone) return take_next_alive(row);
        if (floors_exact || best == exact) {
          const Index begin = std::max(row + 1, best * kBlock);
          const double* values = d_ + (origin_[row] + begin);
          const double* gone = gone_.data() + begin;
          nearest_[row] = least;
          neighbour_[row] =
              begin + first_equal<V>(block_end(best) - begin, least,
                                     [=](auto at) HK_KERNEL { return at(values) + at(gone); });
          return;
        }
        floor(best, row) = least_in_block<V>(row, best);
        exact = best;
      }
    });
  }

  // For a row with nothing at a finite distance.
  void take_next_alive(Index row) {
    const Index place = place_of(row + 1);
    neighbour_[row] = place < count_of(alive_) ? alive_[place] : kNone;
    nearest_[row] = kInfinity;
    if (neighbour_[row] == kNone) nearest_[row] = kNaN;
  }

  double least_of(const double* values, Index count) const {
    return vectorised(update_.wide, [&](auto target) HK_KERNEL {
      return least_value<Vec<decltype(target)>>(count,
                                                [=](auto at) HK_KERNEL { return at(values); });
    });
  }

  void rank_block(Index block) {
    const Index begin = block * kBlock;
    block_nearest_[block] = least_of(&nearest_[begin], block_end(block) - begin);
  }

  void rank_blocks() {
    for (Index block = 0; block < blocks(); ++block) rank_block(block);
  }

  Index closest_row() const {
    const auto best = std::min_element(block_nearest_.begin(), block_nearest_.end());
    const Index begin = static_cast<Index>(best - block_nearest_.begin()) * kBlock;
    const double* nearest = &nearest_[begin];
    return begin + vectorised(update_.wide, [&](auto target) HK_KERNEL {
             return first_equal<Vec<decltype(target)>>(
                 n_ - begin, *best, [=](auto at) HK_KERNEL { return at(nearest); });
           });
  }

  // Returns the least distance from i or j to a third cluster, if asked to watch for it.
  double merge(Index i, Index j, bool watch_rivals) {
    const Step step{i, j, {weight_[i], weight_[j], nearest_[i]}, watch_rivals};
    const Index before_j = place_of(j);
    alive_.erase(alive_.begin() + before_j);
    gone_[j] = nearest_[j] = kNaN;
    const Index count = blocks();
    const bool shared = n_ >= kRowsToShare || (update_.careful && n_ > kBlock);
    const Index tasks = shared ? std::min(count, 4 * context_.threads()) : 1;
    const double cost = n_ < 4 * kBlock ? 0 : 5.0 * before_j + 0.5 * n_;
    context_.parallel_for(tasks, update_.careful ? 30.0 * n_ : cost, [&](Index task, int) {
      const Index first = task * count / tasks;
      const Index last = (task + 1) * count / tasks;
      Index place = first == 0 ? 0 : place_of(first * kBlock);
      for (Index block = first; block < last; ++block) {
        if (watch_rivals) block_rival_[block] = kInfinity;
        if (block * kBlock < j) place = update_before_j(step, block, place, before_j);
        if (block_end(block) > j + 1) update_after_j(step, block);
      }
      set_floors(i, first, last);
    });
    weight_[i] += weight_[j];
    find_nearest(i, true);
    rank_block(i / kBlock);
    if (j / kBlock != i / kBlock) rank_block(j / kBlock);
    return watch_rivals ? least_of(block_rival_.data(), count) : kInfinity;
  }

  // The living rows of one block that come before j, which start at `place` in alive_. They reach
  // j, and up to i also i, down a column. Returns the place after them.
  Index update_before_j(const Step& step, Index block, Index place, Index before_j) {
    const Index i = step.i;
    const Index j = step.j;
    const Index* rows = alive_.data() + place;
    const Offset* origin = origin_.data();
    double* d = d_;
    const Index left = before_j - place;
    const Index count =
        block_end(block) >= j ? left : count_below(rows, std::min(left, kBlock), block_end(block));
    const Index early = block_end(block) <= i ? count
                        : block * kBlock >= i ? 0
                                              : count_below(rows, count, i);
    // A matrix that fits the cache needs no help.
    const Index fetched = n_ < 1000 ? 0 : left - kLookAhead;
    const Index late = early < count && rows[early] == i ? early + 1 : early;
    double a[kBlock];
    double b[kBlock];
    double weights[kBlock];
    const double* weight = weight_.data();
    const auto request = [&](Index t, Index column) {
      __builtin_prefetch(d + std::max<Offset>(origin[rows[t + kLookAhead]] + column, 0));
    };
    Index t = 0;
    const auto read_columns = [&] {
      const Offset start = origin[rows[t]];
      a[t] = d[start + i];
      b[t] = d[start + j];
      weights[t] = weight[rows[t]];
    };
    for (; t < std::min(early, fetched); ++t) {
      request(t, i);
      request(t, j);
      read_columns();
    }
    HK_UNROLL_4
    for (; t < early; ++t) read_columns();
    if (late > early) a[early] = b[early] = weights[early] = kNaN;
    const Offset own = origin[i];
    const auto read_row_and_column = [&] {
      a[t] = d[own + rows[t]];
      b[t] = d[origin[rows[t]] + j];
      weights[t] = weight[rows[t]];
    };
    for (t = late; t < std::min(count, fetched); ++t) {
      request(t, j);
      read_row_and_column();
    }
    HK_UNROLL_4
    for (; t < count; ++t) read_row_and_column();
    if (step.watch_rivals) block_rival_[block] = std::min(least_of(a, count), least_of(b, count));
    update_(a, b, weights, count, step.join);

    // Rows that must look afresh are only noted here, so that these loops do not branch.
    Index stale[kBlock + 1];
    Index stale_count = 0;
    bool changed = false;
    double* floors = &floor(i / kBlock, 0);
    Index* neighbour = neighbour_.data();
    double* nearest = nearest_.data();
    for (t = 0; t < early; ++t) {
      const Index k = rows[t];
      d[origin[k] + i] = a[t];
      floors[k] = lesser(a[t], floors[k]);
      if (__builtin_expect(a[t] < nearest[k], 0)) {
        nearest[k] = a[t];
        neighbour[k] = i;
        changed = true;
        continue;
      }
      stale[stale_count] = k;
      stale_count += static_cast<Index>(neighbour[k] == i) | static_cast<Index>(neighbour[k] == j);
    }
    HK_UNROLL_4
    for (t = late; t < count; ++t) {
      d[own + rows[t]] = a[t];
      stale[stale_count] = rows[t];
      stale_count += static_cast<Index>(neighbour[rows[t]] == j);
    }
    for (const Index k : Span<Index>(stale, stale_count)) find_nearest(k, false);
    if (changed || stale_count > 0) rank_block(block);
    return place + count;
  }

  // Both rows are contiguous here. Dead columns are updated too, and hidden by gone_.
  void update_after_j(const Step& step, Index block) {
    const Index begin = std::max(step.j + 1, block * kBlock);
    if (step.watch_rivals) {
      block_rival_[block] = std::min({block_rival_[block], least_after(step.i, begin, block),
                                      least_after(step.j, begin, block)});
    }
    update_(d_ + (origin_[step.i] + begin), d_ + (origin_[step.j] + begin), &weight_[begin],
            block_end(block) - begin, step.join);
  }

  double least_after(Index row, Index begin, Index block) const {
    double least = kInfinity;
    for (Index k = begin; k < block_end(block); ++k) {
      least = lesser(d_[origin_[row] + k] + gone_[k], least);
    }
    return least;
  }

  // Drops the dead columns. Each row closes up within its own storage, so rows are independent.
  void compact() {
    const std::vector<Index> kept = alive_;
    std::vector<Index> new_place(n_);
    n_ = count_of(kept);
    for (Index row = 0; row < n_; ++row) new_place[kept[row]] = row;
    const std::vector<Offset> old_origin = gather(origin_, kept);
    label_ = gather(label_, kept);
    weight_ = gather(weight_, kept);
    nearest_ = gather(nearest_, kept);
    neighbour_ = gather(neighbour_, kept);
    reset();
    context_.parallel_each(n_, n_, [&](Index row) {
      origin_[row] = old_origin[row] + kept[row] - row;
      for (Index k = row + 1; k < n_; ++k) d_[origin_[row] + k] = d_[old_origin[row] + kept[k]];
      if (neighbour_[row] != kNone) neighbour_[row] = new_place[neighbour_[row]];
      set_floors(row, 0, blocks());
    });
    rank_blocks();
  }

  double* d_;
  Index n_;                     // rows, living or dead, since the last compaction
  std::vector<Offset> origin_;  // d(row, k) is d_[origin_[row] + k]
  std::vector<Index> label_;
  std::vector<double> weight_;
  Updater update_;
  Context& context_;
  Buffer<double> floor_;
  std::vector<Index> alive_;
  std::vector<double> gone_;     // 0, or NaN for a dead column: added to a distance, it hides it
  std::vector<double> nearest_;  // NaN for a row that is dead or last
  std::vector<Index> neighbour_;
  std::vector<double> block_nearest_;
  std::vector<double> block_rival_;
};

}  // namespace

Attempt replay(const TileSource& source, std::vector<double> weights, const Updater& update,
               double margin, Context& context) {
  Triangle matrix(source.size(), context);
  Replay state(matrix, std::move(weights), update, context);
  for_each_band(source, band_starts(source), "Reading distances", context,
                [&](Index first, Index last, Tile& tile, int) {
                  write_band(source, first, last, matrix.writable(), 0, tile, context);
                  for (Index row = first; row < last; ++row) state.admit_row(row);
                });
  return state.run(margin);
}

Attempt replay_in_place(Triangle& matrix, std::vector<double> weights, const Updater& update,
                        double margin, Context& context) {
  Replay state(matrix, std::move(weights), update, context);
  context.parallel_each(matrix.size(), matrix.size() / 2.0,
                        [&](Index row) { state.admit_row(row); });
  return state.run(margin);
}

}  // namespace hk
