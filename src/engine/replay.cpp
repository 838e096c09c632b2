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
constexpr Index kLookAhead = 32;

class Replay {
 public:
  Replay(Triangle& matrix, std::vector<double> weights, const Updater& update, Context& context)
      : n_(matrix.size()),
        living_(n_),
        row_(n_),
        label_(sequence(n_)),
        weight_(std::move(weights)),
        update_(update),
        context_(context),
        most_tasks_(n_ < rows_to_share() ? 1 : std::min(blocks(), 4 * context.threads())),
        room_(Offset{most_tasks_ + 3 + blocks()} * n_ + blocks() + most_tasks_),
        nowhere_(room_.data()),
        gone_(nowhere_ + Offset{most_tasks_} * n_),
        nearest_(gone_ + n_),
        neighbour_(nearest_ + n_),
        block_nearest_(neighbour_ + n_),
        rivals_(block_nearest_ + blocks()),
        floor_(rivals_ + most_tasks_) {
    for (Index row = 0; row < n_; ++row)
      row_[row] = matrix.writable() + (row_origin(n_, row) + row + 1);
    std::fill(nowhere_, gone_, kNaN);
    reset();
  }

  // Must be called for every row before run(). The rows lie end to end.
  void admit_rows(Index first, Index last) {
    const double* values = row_[first];
    const Offset count = pair_count(n_ - first) - pair_count(n_ - last);
    const double size = vectorised(update_.wide, [&](auto target) HK_KERNEL {
      return sum_values<Vec<decltype(target)>>(
          count, [=](auto at) HK_KERNEL { return magnitude(at(values)); });
    });
    if (!(size < kLargestSafe)) {
      for (Index row = first; row < last; ++row) {
        for (Index k = row + 1; k < n_; ++k) {
          if (!(*cell(row, k) > -kInfinity)) throw missing_distance(row, k);
        }
      }
      if (!update_.careful && !only_compares(update_.linkage)) throw OutOfRange();
    }
    vectorised(update_.wide, [&](auto target) HK_KERNEL {
      for (Index row = first; row < last; ++row) {
        set_floors<Vec<decltype(target)>>(row, 0, blocks());
        find_nearest<Vec<decltype(target)>>(row, true);
      }
    });
  }

  Attempt run(double margin) {
    Attempt result;
    result.merges.reserve(n_ - 1);
    context_.begin_stage("Merging", static_cast<double>(pair_count(n_)));
    for (Index i = closest_row(kNone);;) {
      const auto j = static_cast<Index>(neighbour_[i]);
      const double height = nearest_[i];
      result.merges.push_back({label_[i], label_[j], height});
      if (--living_ == 1) return result;
      // Infinity less infinity has no value.
      if (height == kInfinity && is_geometric(update_.linkage)) {
        throw Failure("infinite_distance", {label_[i], label_[j]});
      }
      const double rival = merge({i, j, {weight_[i], weight_[j], height}, margin > 0});
      result.near_tie |= within(rival, height, margin);
      if (n_ > kBlock) context_.advance(living_);
      i = closest_row(i);
      if (n_ > kBlock / 4 && living_ < n_ / 2) {
        compact();
        i = closest_row(kNone);
      }
    }
  }

 private:
  struct Step {
    Index i;
    Index j;
    Join join;
    bool watch_rivals;
  };

  // The rows that must look afresh, and the least distance that the merge has replaced.
  struct Walk {
    Index stale[2 * kBlock];
    Index count;
    double rival;
  };

  // Below this many rows the matrix is in cache, and a second core would only fight for it.
  Index rows_to_share() const { return update_.careful ? kBlock : 2500; }
  Index blocks() const { return ceil_div(n_, kBlock); }
  Index block_end(Index block) const { return std::min(n_, (block + 1) * kBlock); }
  double& floor(Index block, Index row) const { return floor_[Offset{block} * n_ + row]; }
  double* cell(Index row, Index column) const { return row_[row] + (column - row - 1); }

  void reset() {
    std::fill_n(gone_, n_, 0.0);
    std::fill_n(block_nearest_, blocks(), kNaN);
  }

  template <class V>
  HK_INLINE double least_in(const double* values, Index begin, Index end) const {
    const double* gone = gone_ + begin;
    return least_value<V>(end - begin, [=](auto at) HK_KERNEL { return at(values) + at(gone); });
  }

  template <class V>
  HK_INLINE double least_in_block(Index row, Index block) const {
    const Index begin = std::max(row + 1, block * kBlock);
    return least_in<V>(cell(row, begin), begin, block_end(block));
  }

  template <class V>
  HK_INLINE void set_floors(Index row, Index first_block, Index last_block) {
    for (Index block = std::max(first_block, (row + 1) / kBlock); block < last_block; ++block) {
      floor(block, row) = least_in_block<V>(row, block);
    }
  }

  // The first block with the least floor holds the answer, once its floor is known to be exact.
  template <class V>
  HK_INLINE void find_nearest(Index row, bool floors_exact) {
    const Index first = (row + 1) / kBlock;
    const Index last = blocks();
    Index best = first;
    double least = kInfinity;
    if (first + 1 == last) {
      least = floors_exact ? floor(best, row) : least_in_block<V>(row, best);
    } else {
      for (Index exact = kNone;; exact = best) {
        least = kInfinity;
        for (Index block = first; block < last; ++block) {
          best = floor(block, row) < least ? block : best;
          least = lesser(floor(block, row), least);
        }
        if (floors_exact || best == exact || least == kInfinity) break;
        floor(best, row) = least_in_block<V>(row, best);
      }
    }
    if (least == kInfinity) return take_next_living(row);
    const Index begin = std::max(row + 1, best * kBlock);
    const double* values = cell(row, begin);
    const double* gone = gone_ + begin;
    nearest_[row] = least;
    neighbour_[row] =
        begin + first_equal<V>(block_end(best) - begin, least,
                               [=](auto at) HK_KERNEL { return at(values) + at(gone); });
  }

  // For a row with nothing at a finite distance.
  void take_next_living(Index row) {
    const Offset next = std::find(gone_ + row + 1, gone_ + n_, 0.0) - gone_;
    neighbour_[row] = static_cast<double>(next);
    nearest_[row] = kInfinity;
    if (next == n_) neighbour_[row] = nearest_[row] = kNaN;
  }

  // The row to merge next, once the row of the last union, if any, has found its nearest.
  Index closest_row(Index merged) {
    return vectorised(update_.wide, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      if (merged != kNone) find_nearest<V>(merged, true);
      const auto nearest_from = [&](Index block) HK_KERNEL {
        return [values = nearest_ + Offset{block} * kBlock](auto at)
                   HK_KERNEL { return at(values); };
      };
      Index best = 0;
      for (Index block = 0, last = blocks(); block < last; ++block) {
        if (std::isnan(block_nearest_[block])) {
          block_nearest_[block] =
              least_value<V>(block_end(block) - block * kBlock, nearest_from(block));
        }
        best = block_nearest_[block] < block_nearest_[best] ? block : best;
      }
      return best * kBlock +
             first_equal<V>(n_ - best * kBlock, block_nearest_[best], nearest_from(best));
    });
  }

  // Returns the least distance from i or j to a third cluster, if asked to watch for it.
  double merge(const Step& step) {
    const Index i = step.i;
    const Index j = step.j;
    gone_[j] = nearest_[j] = neighbour_[j] = kNaN;
    block_nearest_[i / kBlock] = block_nearest_[j / kBlock] = kNaN;
    const Index count = blocks();
    double rival = 0;
    Index own_task = 0;
    if (n_ < rows_to_share()) {
      rival = update_blocks(step, 0, count);
    } else {
      const Index each = ceil_div(count, most_tasks_);
      const Index tasks = ceil_div(count, each);
      const double cost = update_.careful ? 30.0 * n_ : 4.0 * j + 0.5 * n_;
      context_.parallel_for(tasks, cost, [&](Index task, int) {
        rivals_[task] = update_blocks(step, task * each, std::min(count, (task + 1) * each));
      });
      rival = *std::min_element(rivals_, rivals_ + tasks);
      own_task = j / kBlock / each;
    }
    row_[j] = nowhere_ + Offset{own_task} * n_;
    weight_[i] += weight_[j];
    return rival;
  }

  // Rows `first` to `last` - 1, which come before j, reach j down a column, and up to i also i.
  template <class V, class Update>
  HK_INLINE void walk_columns(const Step step, Index first, Index last, Update update, Walk& walk) {
    const Index i = step.i;
    const Index j = step.j;
    double* const* rows = row_.data();
    const double* weight = weight_.data();
    double* floors = &floor(i / kBlock, 0);
    double* neighbour = neighbour_;
    double* nearest = nearest_;
    const auto column = [=](Index index) HK_KERNEL {
      return [=](Offset k) HK_KERNEL { return rows[k] + (index - k - 1); };
    };
    // A matrix that fits the cache needs no help.
    const auto request = [&](auto at, Index index) HK_KERNEL {
      if (n_ >= 1000 && at.i + kLookAhead + V::kLanes < index)
        at.request(kLookAhead, column(index));
    };
    V rival = kInfinity;
    Index count = 0;
    for_each_value<V>(first, std::min(last, i), [&](auto at) HK_KERNEL {
      request(at, i);
      request(at, j);
      const auto a = at.gather(column(i));
      const auto b = at.gather(column(j));
      const auto value = update(a, b, at(weight));
      rival = lesser(V(lesser(a, b)), rival);
      at.scatter(column(i), value);
      at.put(floors, lesser(value, at(floors)));
      const unsigned lost = bits_of(at(neighbour) == 1.0 * i) | bits_of(at(neighbour) == 1.0 * j);
      const unsigned closer = bits_of(value < at(nearest));
      for (unsigned open = lost | closer; open != 0; open &= open - 1) {
        const auto k = static_cast<Index>(at.i + lowest_bit(open));
        block_nearest_[k / kBlock] = kNaN;
        if ((closer >> lowest_bit(open) & 1U) == 0) {
          walk.stale[count++] = k;
        } else {
          nearest[k] = *cell(k, i);
          neighbour[k] = i;
        }
      }
    });
    const Index from = std::max(first, i + 1);
    double* own = cell(i, std::min(from, j));
    for_each_value<V>(from, last, [&](auto at) HK_KERNEL {
      request(at, j);
      const decltype(at) in_own{at.i - from};
      const auto b = at.gather(column(j));
      rival = lesser(V(lesser(in_own(own), b)), rival);
      in_own.put(own, update(in_own(own), b, at(weight)));
      for (unsigned open = bits_of(at(neighbour) == 1.0 * j); open != 0; open &= open - 1) {
        const Index k = walk.stale[count++] = static_cast<Index>(at.i + lowest_bit(open));
        block_nearest_[k / kBlock] = kNaN;
      }
    });
    walk.count = count;
    walk.rival = std::min(walk.rival, least_lane(rival));
  }

  // All that a merge changes in the rows and columns of some blocks. Returns the nearest rival.
  double update_blocks(const Step& step, Index first_block, Index last_block) {
    const Index end = block_end(last_block - 1);
    const Join join = step.join;
    return vectorised(update_.wide, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      Walk walk;
      walk.rival = kInfinity;
      for (Index first = first_block * kBlock; first < std::min(end, step.j); first += 2 * kBlock) {
        const Index last = std::min({end, step.j, first + 2 * kBlock});
        if (update_.careful) {
          walk_columns<V>(
              step, first, last,
              [&](const auto& a, const auto& b, const auto& weight)
                  HK_KERNEL { return update_.of(a, b, weight, join); },
              walk);
        } else {
          with_rule(update_.linkage, [&](auto rule) HK_KERNEL {
            walk_columns<V>(
                step, first, last,
                [=](const auto& a, const auto& b, const auto& weight)
                    HK_KERNEL { return decltype(rule)::update(a, b, weight, join); },
                walk);
          });
        }
        for (const Index row : Span<Index>(walk.stale, walk.count)) find_nearest<V>(row, false);
      }
      // After j both rows are contiguous. Dead columns are updated too, and hidden by gone_.
      const Index from = std::max(step.j + 1, first_block * kBlock);
      if (from < end) {
        double* a = cell(step.i, from);
        const double* b = cell(step.j, from);
        if (step.watch_rivals) {
          walk.rival = std::min({walk.rival, least_in<V>(a, from, end), least_in<V>(b, from, end)});
        }
        update_(a, b, &weight_[from], end - from, join);
      }
      set_floors<V>(step.i, first_block, last_block);
      return walk.rival;
    });
  }

  // Drops the dead columns. Each row closes up within its own storage, so rows are independent.
  void compact() {
    std::vector<Index> kept;
    std::vector<Index> new_place(n_);
    for (Index row = 0; row < n_; ++row) {
      new_place[row] = count_of(kept);
      if (gone_[row] == 0) kept.push_back(row);
    }
    n_ = living_;
    row_ = gather(row_, kept);
    label_ = gather(label_, kept);
    weight_ = gather(weight_, kept);
    for (Index row = 0; row < n_; ++row) {
      const double neighbour = neighbour_[kept[row]];
      nearest_[row] = nearest_[kept[row]];
      neighbour_[row] = std::isnan(neighbour) ? kNaN : new_place[static_cast<Index>(neighbour)];
    }
    reset();
    context_.parallel_each(n_, n_ / 2.0, [&](Index row) {
      double* values = row_[row];
      const Index* from = kept.data() + row + 1;
      const Offset skipped = kept[row] + 1;
      HK_UNROLL_4
      for (Index k = 0, count = n_ - row - 1; k < count; ++k) values[k] = values[from[k] - skipped];
      vectorised(update_.wide, [&](auto target) HK_KERNEL {
        set_floors<Vec<decltype(target)>>(row, 0, blocks());
      });
    });
  }

  Index n_;  // rows, living or dead, since the last compaction
  Index living_;
  std::vector<double*> row_;  // the distances to later rows; nowhere_ for a dead row
  std::vector<Index> label_;
  std::vector<double> weight_;
  Updater update_;
  Context& context_;
  Index most_tasks_;
  Buffer<double> room_;    // for all that follows
  double* nowhere_;        // a row of NaN for each task, which no update changes
  double* gone_;           // 0, or NaN for a dead column: added to a distance, it hides it
  double* nearest_;        // NaN for a row that is dead or last
  double* neighbour_;      // likewise; a double, to be compared alongside distances
  double* block_nearest_;  // NaN until it is worked out again
  double* rivals_;         // by task
  double* floor_;
};

}  // namespace

Attempt replay(const TileSource& source, std::vector<double> weights, const Updater& update,
               double margin, Context& context) {
  Triangle matrix(source.size(), context);
  Replay state(matrix, std::move(weights), update, context);
  for_each_band(source, band_starts(source), "Reading distances", context,
                [&](Index first, Index last, Tile& tile, int) {
                  write_band(source, first, last, matrix.writable(), 0, tile, context);
                  state.admit_rows(first, last);
                });
  return state.run(margin);
}

Attempt replay_in_place(Triangle& matrix, std::vector<double> weights, const Updater& update,
                        double margin, Context& context) {
  Replay state(matrix, std::move(weights), update, context);
  context.parallel_ranges(matrix.size(), matrix.size() / 2.0,
                          [&](Index first, Index last, int) { state.admit_rows(first, last); });
  return state.run(margin);
}

}  // namespace hk
