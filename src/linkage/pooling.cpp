#include "linkage/pooling.h"

#include <algorithm>
#include <cmath>

#include "linkage/folds.h"

namespace hk {
Span<const double> Gauge::measure(Index cluster, Span<const Index> others) {
  constexpr Index kPairsAtOnce = 1 << 16;
  own_.clear();
  others_.clear();
  partition_.append_to(own_, cluster);
  for (const Index other : others) partition_.append_to(others_, other);
  const Index width = count_of(own_.members);
  const Index total = count_of(others_.members);
  const Index step = std::max(Tile::kRows, kPairsAtOnce / width);
  work_ += Offset{width} * total;
  distances_.resize(Offset{width} * std::min(step, total));
  results_.resize(others.size());
  with_reducible_rule(linkage_, [&](auto rule) {
    using Rule = decltype(rule);
    const double* line = nullptr;
    for (Index group = 0; group < others_.size(); ++group) {
      double pooled = Rule::kEmpty;
      for (Index m = others_.start[group]; m < others_.start[group + 1]; ++m, line += width) {
        if (m % step == 0) {
          if (m > 0) context_.checkpoint();
          source_.block({&others_.members[m], std::min(step, total - m)}, own_.members,
                        distances_.data());
          line = distances_.data();
        }
        double part = Rule::kEmpty;
        for (Index k = 0; k < width; ++k) {
          part = Rule::combine(part, Rule::term(others_.mass[m], own_.mass[k], line[k]));
        }
        pooled = Rule::combine(pooled, part);
      }
      results_[group] =
          Rule::finish(pooled, own_.bulk(0), others_.total_mass[group], others_.inner[group]);
    }
  });
  return results_;
}

Pooled::Pooled(const PairSource& members, const Groups& groups, Linkage linkage, Context& context)
    : members_(members), groups_(groups), linkage_(linkage), context_(context) {
  for (Index group = 0; group < size(); ++group) group_of_.resize(groups_.start[group + 1], group);
}

double Pooled::pair_cost() const {
  const double members_each = static_cast<double>(members_.size()) / size();
  return members_.pair_cost() * members_each * members_each;
}

Index Pooled::band_end(Index first) const {
  Index last = first + 1;
  while (last < size() && last - first < Tile::kRows &&
         groups_.start[last] - groups_.start[first] < 2 * Tile::kRows) {
    ++last;
  }
  return last;
}

// `rows` are successive groups here, so their members are successive too.
void Pooled::tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const {
  const Index first = rows[0];
  const Index last = first + count_of(rows);
  const Index width = std::min(Tile::kColumns, members_.tile_width());
  const Index first_column = groups_.start[std::clamp(first + 1, begin, end)];
  const Index last_column = groups_.start[end];
  if (!tile.inner) tile.inner = std::make_unique<Tile>();
  with_rule(linkage_, [&](auto rule) {
    using Rule = decltype(rule);
    std::vector<double> totals(width, Rule::kEmpty);
    std::array<Index, Tile::kRows> band{};
    for (Index r = 0; r < rows.size(); ++r) std::fill_n(tile.line(r), end - begin, Rule::kEmpty);
    for (Index from = first_column / 8 * 8; from < last_column; from += width) {
      const Index to = std::min(last_column, from + width);
      for (Index m = groups_.start[first]; m < groups_.start[last]; ++m) {
        const Index r = (m - groups_.start[first]) % Tile::kRows;
        if (r == 0) {
          context_.checkpoint();
          std::iota(band.begin(), band.end(), m);
          members_.tile({band.data(), std::min(Tile::kRows, groups_.start[last] - m)}, from, to,
                        *tile.inner);
        }
        const Index group = group_of_[m];
        const Index wanted = std::clamp(std::max(first_column, groups_.start[group + 1]), from, to);
        const Segment& all = tile.inner->segments[r];
        fold_segment<Rule>({m, wanted, to, all.values + (wanted - all.begin)}, groups_.mass[m],
                           groups_.mass.data(), from, totals.data(), context_.wide_vectors());
        if (m + 1 < groups_.start[group + 1]) continue;
        fold_groups<Rule>({totals.data() + (wanted - from), to - wanted}, group_of_.data() + wanted,
                          begin, tile.line(group - first));
      }
    }
    for (Index r = 0; r < rows.size(); ++r) {
      double* line = tile.line(r);
      tile.segments[r] = after_diagonal(rows[r], begin, end, line);
      const Index from = tile.segments[r].begin;
      finish_line<Rule>(groups_, rows[r], from, end, line + (from - begin),
                        context_.wide_vectors());
    }
  });
}

}  // namespace hk
