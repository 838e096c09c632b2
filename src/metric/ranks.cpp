#include "metric/ranks.h"

#include <algorithm>
#include <array>

#include "metric/standardise.h"
#include "simd/loops.h"
#include "simd/shorts.h"

namespace hk {
namespace {

// Rows are padded to the widest vector. A pass takes up to kStep columns at a time, and so may read
// and write past the end of a row, to no effect.
constexpr Offset kPadding = 16;
constexpr Offset kStep = 4 * kPadding;
// Beyond this many dropped values, a walk beats a pass for each.
constexpr Index kMostPasses = 48;

// For each t, the sum of the products of the two arrays that arrays(t) gives.
template <class Target, int kCount, class Arrays>
HK_INLINE std::array<double, kCount> sum_products(Offset width, Offset chunk, Arrays arrays) {
  using S = Shorts<Target>;
  std::array<std::int64_t, kCount> totals{};
  for (Offset begin = 0; begin < width; begin += chunk * S::kLanes) {
    ShortSums<Target> sums[kCount] = {};
    for (Offset k = begin, end = std::min(width, begin + chunk * S::kLanes); k < end;
         k += S::kLanes) {
      HK_UNROLL
      for (int t = 0; t < kCount; ++t) {
        sums[t].add_products(S::load(arrays(t).first + k), S::load(arrays(t).second + k));
      }
    }
    HK_UNROLL
    for (int t = 0; t < kCount; ++t) totals[t] += sums[t].template total<std::int64_t>();
  }
  std::array<double, kCount> result{};
  std::copy(totals.begin(), totals.end(), result.begin());
  return result;
}

}  // namespace

Ranks::Ranks(Index rows, Index columns)
    : columns_(columns),
      width_(ceil_div<Offset>(columns, kPadding) * kPadding),
      chunk_(std::max<Offset>(1, INT32_MAX / (2 * Offset{columns} * columns + 1))),
      rows_(rows),
      values_(is_short() ? rows * width_ + kStep : 0),
      kinds_(rows * width_ + kStep),
      order_(Offset{rows} * columns) {
  std::fill_n(&kinds_[rows * width_], kStep, kMissing);
  if (is_short()) std::fill_n(&values_[rows * width_], kStep, 0);
}

void Ranks::set(Index row, const Index* doubled) {
  Row& own = rows_[row];
  own.slot = row;
  std::vector<Index> count(2 * columns_ + 1);
  for (Index k = 0; k < columns_; ++k) {
    if (doubled[k] == 0) own.missing.push_back(k);
    ++count[doubled[k]];
  }
  const Index present = columns_ - count[0];
  std::int16_t* kind = kinds(row);
  std::fill_n(kind, width_, kMissing);
  if (is_short()) std::fill_n(values(row), width_, 0);
  std::vector<Index> placed(count.size());
  double squares = 0;
  for (Index k = 0; k < columns_; ++k) {
    const Index rank = doubled[k];
    if (rank == 0) continue;
    // Ties lie evenly about their mean rank.
    const Index first = (rank - count[rank] - 1) / 2;
    if (placed[rank] == 1) own.ties.push_back({first, first + count[rank]});
    order(row)[first + placed[rank]++] = k;
    kind[k] = count[rank] > 1 ? kTied : kUntied;
    const Index centred = rank - present - 1;
    if (is_short()) values(row)[k] = static_cast<std::int16_t>(centred);
    squares += static_cast<double>(centred) * centred;
  }
  own.shrink = own.missing.empty() ? 1 / root(squares) : kNaN;
}

void Ranks::keep(Span<const Index> kept) { rows_ = gather(rows_, kept); }

void Ranks::lines(Span<const Index> rows, const Ranks& others, Span<const Index> columns,
                  double* out, Offset stride, bool wide) const {
  constexpr Offset kHeight = 2;
  constexpr Offset kWidth = 4;
  vectorised(wide, [&](auto target) HK_KERNEL {
    for (Offset first = 0; first < columns.size(); first += kWidth) {
      for (Offset top = 0; top < rows.size(); top += kHeight) {
        // At the edges, the last row or column is repeated.
        const auto r_at = [&](Offset r) { return std::min(top + r, rows.size() - 1); };
        const auto c_at = [&](Offset c) { return std::min(first + c, columns.size() - 1); };
        const std::int16_t* x[kHeight];
        const std::int16_t* y[kWidth];
        bool any_complete = false;
        HK_UNROLL
        for (Offset r = 0; r < kHeight; ++r) {
          x[r] = values(rows[r_at(r)]);
          any_complete |= rows_[rows[r_at(r)]].missing.empty();
        }
        HK_UNROLL
        for (Offset c = 0; c < kWidth; ++c) y[c] = others.values(columns[c_at(c)]);
        const auto sums = sum_products<decltype(target), kHeight * kWidth>(
            any_complete ? columns_ : 0, chunk_,
            [&](int t) HK_KERNEL { return std::pair(x[t / kWidth], y[t % kWidth]); });
        HK_UNROLL
        for (Offset t = 0; t < kHeight * kWidth; ++t) {
          const Offset r = r_at(t / kWidth);
          const Offset c = c_at(t % kWidth);
          const double shrink = rows_[rows[r]].shrink * others.rows_[columns[c]].shrink;
          out[r * stride + c] = lesser(2.0, 1 - sums[t] * shrink);
        }
      }
    }
  });
}

// Writes the ranks of a row on the columns that another has too, of which there are `shared`. The
// other's missing columns get no meaningful value, and the row's own are left alone.
template <class T>
void Ranks::walk(Index row, const std::int16_t* other_kinds, Index shared, T* out) const {
  const Index* by_rank = order(row);
  const Index present = columns_ - count_of(rows_[row].missing);
  Index rank = -shared - 1;
  HK_UNROLL_4
  for (Index place = 0; place < present; ++place) {
    rank += 2 * (other_kinds[by_rank[place]] & 1);
    out[by_rank[place]] = static_cast<T>(rank);
  }
  for (const Run run : rows_[row].ties) {
    // The run's last rank, less one for each other member that counts.
    auto mean = static_cast<Index>(out[by_rank[run.last - 1]]) + 1;
    for (Index place = run.first; place < run.last; ++place)
      mean -= other_kinds[by_rank[place]] & 1;
    for (Index place = run.first; place < run.last; ++place)
      out[by_rank[place]] = static_cast<T>(mean);
  }
}

// The ranks on the shared columns, and 0 on the rest: in `out`, unless they are the row's own.
template <class Target>
HK_INLINE const std::int16_t* Ranks::rerank(Index row, const Ranks& others, Index other,
                                            Index shared, std::int16_t* out) const {
  using S = Shorts<Target>;
  constexpr int kAcross = 4;
  const std::int16_t* ranks = values(row);
  const std::int16_t* kind = kinds(row);
  const std::int16_t* other_kind = others.kinds(other);
  const Index drops = columns_ - count_of(rows_[row].missing) - shared;
  if (drops == 0) return ranks;
  // Each is written twice, as a pair.
  std::int16_t dropped[2 * kMostPasses + 2];
  std::int16_t tied[2 * kMostPasses + 2];
  Offset dropped_end = 0;
  Offset tied_end = 0;
  if (drops > kMostPasses) {
    walk(row, other_kind, shared, out);
    ranks = out;
  } else {
    for (const Index column : others.rows_[other].missing) {
      dropped[dropped_end] = dropped[dropped_end + 1] = tied[tied_end] = tied[tied_end + 1] =
          ranks[column];
      dropped_end += 2 * (kind[column] & 1);
      tied_end += kind[column] == kTied ? 2 : 0;
    }
  }
  const auto passes = static_cast<std::int16_t>(dropped_end / 2);
  for (Offset first = 0; first < width_; first += kAcross * S::kLanes) {
    typename S::Raw rank[kAcross];
    typename S::Raw change[kAcross] = {};
    HK_UNROLL
    for (Offset v = 0; v < kAcross; ++v) rank[v] = S::load(ranks + first + v * S::kLanes).raw;
    // A comparison that holds gives -1.
    for (Offset d = 0; d < dropped_end; d += 2) {
      HK_UNROLL
      for (int v = 0; v < kAcross; ++v) change[v] += rank[v] > S::repeat_pair(dropped + d).raw;
    }
    HK_UNROLL
    for (auto& each : change) each = each + each + passes;
    for (Offset d = 0; d < tied_end; d += 2) {
      HK_UNROLL
      for (int v = 0; v < kAcross; ++v) change[v] += rank[v] == S::repeat_pair(tied + d).raw;
    }
    HK_UNROLL
    for (Offset v = 0; v < kAcross; ++v) {
      const Offset k = first + v * S::kLanes;
      S{(rank[v] + change[v]) & ((S::load(kind + k).raw & S::load(other_kind + k).raw) != 0)}.store(
          out + k);
    }
  }
  return out;
}

double Ranks::shared_distance(Index row, const Ranks& others, Index other, Scratch& scratch,
                              bool wide) const {
  const std::int16_t* kind = kinds(row);
  const std::int16_t* other_kind = others.kinds(other);
  // The shorter list of missing columns tells how many both lack.
  const std::vector<Index>& lacks = rows_[row].missing;
  const std::vector<Index>& other_lacks = others.rows_[other].missing;
  const bool fewer = lacks.size() < other_lacks.size();
  Index shared = columns_ - count_of(fewer ? other_lacks : lacks);
  for (const Index column : fewer ? lacks : other_lacks)
    shared -= (kind[column] | other_kind[column]) & 1;
  if (shared < kFewestShared) return kNaN;
  std::array<double, 3> sums{};
  if (is_short()) {
    scratch.shorts.resize(2 * width_ + kStep);
    sums = vectorised(wide, [&](auto target) HK_KERNEL {
      using Target = decltype(target);
      const std::int16_t* a = rerank<Target>(row, others, other, shared, scratch.shorts.data());
      const std::int16_t* b =
          others.rerank<Target>(other, *this, row, shared, &scratch.shorts[width_]);
      return sum_products<Target, 3>(columns_, chunk_, [=](int t) HK_KERNEL {
        return std::pair(t < 2 ? a : b, t == 1 ? a : b);
      });
    });
  } else {
    scratch.doubles.resize(2 * width_);
    double* a = scratch.doubles.data();
    double* b = a + width_;
    walk(row, other_kind, shared, a);
    others.walk(other, kind, shared, b);
    for (Index k = 0; k < columns_; ++k) {
      if ((kind[k] & other_kind[k]) == 0) continue;
      sums = {sums[0] + a[k] * b[k], sums[1] + a[k] * a[k], sums[2] + b[k] * b[k]};
    }
  }
  if (sums[1] == 0 || sums[2] == 0) return kNaN;
  return std::clamp(1 - sums[0] / std::sqrt(sums[1] * sums[2]), 0.0, 2.0);
}

}  // namespace hk
