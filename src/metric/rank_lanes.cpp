// Spearman's correlation of one row with a vector of others, each on the columns that the two
// share.
//
// A lane is one of the others. The row's ranks come from one walk in its own order, counting in all
// lanes at once. For the others, dropping a value d changes each rank r by -sign(r - d).
#include <algorithm>
#include <functional>

#include "metric/ranks.h"
#include "metric/standardise.h"
#include "simd/shorts.h"

namespace hk {
namespace {

// Beyond this many missing values in the row, or with fewer others, a walk for each pair is faster.
constexpr Index kMostMissing = 96;
constexpr Index kFewestOthers = 3;

}  // namespace

template <class Target>
class Ranks::Lanes {
 public:
  using S = Shorts<Target>;
  using Raw = typename S::Raw;
  static constexpr Index kCount = S::kLanes;

  explicit Lanes(const Ranks& others)
      : others_(others),
        panel_(Offset{others.columns_} * kCount),
        own_(Offset{others.columns_ + kAtOnce} * kCount),
        theirs_(own_.size()) {}

  HK_INLINE void take(Span<const Index> columns, Span<const Index> places) {
    has_tie_.assign(others_.columns_, 0);
    for (Index lane = 0; lane < kCount; ++lane) {
      const Index other = columns[places[std::min<Offset>(lane, places.size() - 1)]];
      const std::int16_t* ranks = others_.values(other);
      for (Offset k = 0; k < others_.columns_; ++k) panel_[k * kCount + lane] = ranks[k];
      const std::vector<Index>& lacks = others_.rows_[other].missing;
      for (const Offset k : lacks) panel_[k * kCount + lane] = kMissing;
      count_[lane] = static_cast<std::int16_t>(others_.columns_ - count_of(lacks));
      const Index* by_rank = others_.order(other);
      for (const Run run : others_.rows_[other].ties) {
        for (Index place = run.first; place < run.last; ++place) has_tie_[by_rank[place]] = 1;
      }
    }
  }

  HK_INLINE std::array<double, kCount> distances(const Ranks& ranks, Index row) {
    const std::vector<Index>& lacks = ranks.rows_[row].missing;
    const Index count = ranks.columns_ - count_of(lacks);
    Raw drops{};
    tied_ = 0;
    for (Index d = 0; d < count_of(lacks); ++d) {
      const Raw value = at(panel_, lacks[d]).raw;
      drops -= value != kMissing;
      dropped_[d] = {value};
      if (has_tie_[lacks[d]] != 0) std::swap(dropped_[d], dropped_[tied_++]);
    }
    const Raw shared = count_ - drops;
    walk(ranks, row, count, {shared});
    const auto sums = add_up(count, count_of(lacks), {drops});
    std::array<double, kCount> result{};
    for (Index lane = 0; lane < kCount; ++lane) {
      result[lane] = shared[lane] < kFewestShared ? kNaN : distance_from(sums[lane]);
    }
    return result;
  }

 private:
  static constexpr Index kAtOnce = 4;
  // Above every rank, so that dropping it changes none.
  static constexpr std::int16_t kMissing = INT16_MAX;

  HK_INLINE static S at(const Buffer<std::int16_t>& values, Offset place) {
    return S::load(&values[place * kCount]);
  }

  // Lays both sides out in the order of the row. A comparison that holds gives -1.
  HK_INLINE void walk(const Ranks& ranks, Index row, Index count, const S& shared) {
    const Index* by_rank = ranks.order(row);
    const std::int16_t* panel = panel_.data();
    std::int16_t* own = own_.data();
    std::int16_t* theirs = theirs_.data();
    Raw rank = -shared.raw - 1;
    HK_UNROLL_4
    for (Offset place = 0; place < count; ++place) {
      const S other = S::load(panel + Offset{by_rank[place]} * kCount);
      rank += (other.raw != kMissing) & 2;
      S{rank}.store(own + place * kCount);
      other.store(theirs + place * kCount);
    }
    std::fill_n(own + Offset{count} * kCount, kAtOnce * kCount, 0);
    std::fill_n(theirs + Offset{count} * kCount, kAtOnce * kCount, kMissing);
    for (const Run run : ranks.rows_[row].ties) {
      S mean{at(own_, run.last - 1).raw + 1};
      for (Index place = run.first; place < run.last; ++place) {
        mean.raw += at(theirs_, place).raw != kMissing;
      }
      for (Offset place = run.first; place < run.last; ++place) mean.store(own + place * kCount);
    }
  }

  HK_INLINE auto add_up(Index count, Index passes, const S& drops) const {
    std::array<std::array<double, 3>, kCount> totals{};
    const Offset step = others_.chunk_ / 2 * kAtOnce;
    for (Offset begin = 0; begin < count; begin += step) {
      ShortSums<Target> sums[3][2] = {};
      for (Offset first = begin; first < std::min<Offset>(count, begin + step); first += kAtOnce) {
        S x[kAtOnce];
        S y[kAtOnce];
        rerank(first, passes, drops, x, y);
        HK_UNROLL
        for (Index v = 0; v < kAtOnce; v += 2) {
          S::interleave(x[v], x[v + 1]);
          S::interleave(y[v], y[v + 1]);
          HK_UNROLL
          for (Index half = 0; half < 2; ++half) {
            sums[0][half].add_products(x[v + half], y[v + half]);
            sums[1][half].add_products(x[v + half], x[v + half]);
            sums[2][half].add_products(y[v + half], y[v + half]);
          }
        }
      }
      for (Index lane = 0; lane < kCount; ++lane) {
        // Where interleaving has put it.
        const Index half = lane / 4 % 2;
        const Index place = lane / 8 * 4 + lane % 4;
        HK_UNROLL
        for (int t = 0; t < 3; ++t) totals[lane][t] += sums[t][half].lanes[place];
      }
    }
    return totals;
  }

  // Both sides' ranks at kAtOnce places, with 0 where the other has no value.
  HK_INLINE void rerank(Offset first, Index passes, const S& drops, S* x, S* y) const {
    Raw above[kAtOnce] = {};
    HK_UNROLL
    for (Index v = 0; v < kAtOnce; ++v) y[v] = at(theirs_, first + v);
    for (Index d = 0; d < passes; ++d) {
      HK_UNROLL
      for (Index v = 0; v < kAtOnce; ++v) above[v] += y[v].raw > dropped_[d].raw;
    }
    HK_UNROLL
    for (Raw& each : above) each += each;
    for (Index d = 0; d < tied_; ++d) {
      HK_UNROLL
      for (Index v = 0; v < kAtOnce; ++v) above[v] += y[v].raw == dropped_[d].raw;
    }
    HK_UNROLL
    for (Index v = 0; v < kAtOnce; ++v) {
      const Raw has = y[v].raw != kMissing;
      x[v] = {at(own_, first + v).raw & has};
      y[v] = {(y[v].raw + above[v] + drops.raw) & has};
    }
  }

  const Ranks& others_;
  Buffer<std::int16_t> panel_;  // a vector for each column
  Buffer<std::int16_t> own_;
  Buffer<std::int16_t> theirs_;
  std::vector<char> has_tie_;  // in some lane, by column
  Raw count_{};
  // The others' ranks where the row has none. The first `tied_` have a tie in some lane.
  std::array<S, kMostMissing> dropped_;
  Index tied_ = 0;
};

void Ranks::add_incomplete(Span<const Index> rows, const Ranks& others, Span<const Index> columns,
                           double* out, Offset stride, bool wide) const {
  if (chunk_ < 2) return;
  const auto is_complete = [&](Index c) { return others.rows_[columns[c]].missing.empty(); };
  // A complete row meets only the incomplete, so those share lanes.
  std::vector<Index> places = sequence(count_of(columns));
  std::stable_partition(places.begin(), places.end(), std::not_fn(is_complete));
  vectorised(wide, [&](auto target) HK_KERNEL {
    Lanes<decltype(target)> lanes(others);
    for (Offset first = 0; first + kFewestOthers <= columns.size(); first += lanes.kCount) {
      const auto some =
          Span<const Index>(places).slice(first, std::min(columns.size(), first + lanes.kCount));
      bool taken = false;
      for (Index r = 0; r < rows.size(); ++r) {
        const Index lacks = count_of(rows_[rows[r]].missing);
        if (lacks > kMostMissing || (lacks == 0 && is_complete(some[0]))) continue;
        if (!std::exchange(taken, true)) lanes.take(columns, some);
        const auto found = lanes.distances(*this, rows[r]);
        for (Index lane = 0; lane < some.size(); ++lane) {
          if (lacks > 0 || !is_complete(some[lane])) out[r * stride + some[lane]] = found[lane];
        }
      }
    }
  });
}

}  // namespace hk
