#include "analysis/stability.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/factors.h"
#include "simd/loops.h"

namespace hk {
namespace {

// The standard fixes the generator's output, but not that of its distributions.
double uniform(std::mt19937_64& random) {
  return std::ldexp(static_cast<double>(random() >> 11), -53);
}

// Writes the chosen days of each series.
Panel resample(Panel from, const std::vector<Index>& days, std::vector<double>& room) {
  room.resize(Offset{from.days} * from.series);
  const Panel to{room.data(), from.days, from.series};
  for (Index s = 0; s < from.series; ++s) {
    const double* values = from[s].data();
    double* out = to[s].data();
    HK_UNROLL_4
    for (const Index day : days) *out++ = values[day];
  }
  return to;
}

// Closes up the series that are not constant, and returns their leaves.
std::vector<Index> drop_constant(Panel& panel, const std::vector<Index>& leaves) {
  std::vector<Index> kept;
  for (Index s = 0; s < panel.series; ++s) {
    const Span<double> values = panel[s];
    const double* first =
        std::find_if(values.begin(), values.end(), [](double x) { return !std::isnan(x); });
    const auto differs = [&](double x) { return x < *first || x > *first; };
    if (first == values.end() || std::none_of(values.begin(), values.end(), differs)) continue;
    if (count_of(kept) < s) std::copy(values.begin(), values.end(), panel[count_of(kept)].begin());
    kept.push_back(leaves[s]);
  }
  panel.series = count_of(kept);
  return kept;
}

}  // namespace

std::vector<Index> draw_days(Index days, double mean_block, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Index> drawn(days);
  for (Index i = 0; i < days; ++i) {
    const bool jump = i == 0 || uniform(random) * mean_block < 1;
    drawn[i] = jump ? static_cast<Index>(uniform(random) * days) : (drawn[i - 1] + 1) % days;
  }
  return drawn;
}

std::vector<Index> draw_subset(Index n, Index count, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Index> drawn;
  for (Index i = 0; i < n; ++i) {
    if (uniform(random) * (n - i) < count - count_of(drawn)) drawn.push_back(i);
  }
  return drawn;
}

Original::Original(const Dendrogram& tree, std::vector<Index> group, Index cut_into, Index branches)
    : layout_(tree),
      group_(std::move(group)),
      groups_(*std::max_element(group_.begin(), group_.end()) + 1),
      cut_into_(cut_into),
      branches_(branches) {}

void Original::compare_groups(const Dendrogram& replicate, const std::vector<Index>& leaves,
                              Recurrence& out) const {
  const Index n = replicate.leaves();
  std::vector<int> made(replicate.steps());
  std::fill_n(made.begin(), std::max(0, n - cut_into_), 1);
  const Cut clusters = cut(replicate, made);
  std::vector<Index> cluster_size(clusters.groups);
  std::vector<std::vector<Index>> clusters_of(groups_);
  for (Index i = 0; i < n; ++i) {
    ++cluster_size[clusters.group[i]];
    if (group_[leaves[i]] != kNone) clusters_of[group_[leaves[i]]].push_back(clusters.group[i]);
  }
  std::vector<Index> best(groups_, kNone);
  std::vector<Index> shared(clusters.groups);
  for (Index g = 0; g < groups_; ++g) {
    for (const Index cluster : clusters_of[g]) ++shared[cluster];
    for (const Index cluster : clusters_of[g]) {
      const double both = std::exchange(shared[cluster], 0);
      const double jaccard = both / (count_of(clusters_of[g]) + cluster_size[cluster] - both);
      if (jaccard <= out.jaccard[g]) continue;
      out.jaccard[g] = jaccard;
      best[g] = cluster;
    }
  }
  for (Index i = 0; i < n; ++i) {
    const Index g = group_[leaves[i]];
    if (g != kNone) out.stays[leaves[i]] = static_cast<Index>(best[g] == clusters.group[i]);
  }
}

Recurrence Original::compare(const Dendrogram& replicate, const std::vector<Index>& leaves,
                             Context& context) const {
  Recurrence out{std::vector<double>(scores(), kNaN), std::vector<Index>(group_.size(), kNone)};
  if (leaves.size() < 2) return out;
  compare_groups(replicate, leaves, out);
  // A branch of the replicate is a range of its places. With running counts of the leaves of one
  // original branch along those places, every overlap is a difference.
  const Index n = replicate.leaves();
  const Layout other(replicate);
  std::vector<Index> original_place(n);
  for (Index i = 0; i < n; ++i) original_place[other.first[i]] = layout_.first[leaves[i]];
  context.parallel_ranges(branches_, 3.0 * n, [&](Index first, Index last, int) {
    std::vector<Index> before(n + 1);
    for (Index branch = first; branch < last; ++branch) {
      const Index node = count_of(layout_.first) - branches_ + branch;
      const Index start = layout_.first[node];
      const auto size = static_cast<std::uint32_t>(layout_.size[node]);
      for (Index place = 0, count = 0; place < n; ++place) {
        count +=
            static_cast<Index>(static_cast<std::uint32_t>(original_place[place] - start) < size);
        before[place + 1] = count;
      }
      if (before[n] < 2) continue;
      double best = 0;
      for (Index step = n; step < 2 * n - 1; ++step) {
        const double both = before[other.last(step)] - before[other.first[step]];
        best = greater(both / (before[n] + other.size[step] - both), best);
      }
      out.jaccard[groups_ + branch] = best;
    }
  });
  return out;
}

std::vector<Recurrence> bootstrap(Panel panel, const std::vector<Index>& leaves,
                                  const SeriesRecipe& recipe, const Original& original,
                                  Span<const int> seeds, Context& context) {
  const bool removes = recipe.remove_market || recipe.factors.series > 0;
  // Ranks are ranked again faster than values are.
  if (recipe.measure.metric == Metric::kSpearman && !removes) rank_each(panel, context);
  std::vector<Recurrence> results(seeds.size());
  std::vector<std::vector<double>> rooms(context.threads());
  context.begin_stage("Resampling", count_of(seeds));
  context.parallel_for(count_of(seeds), 1e6, [&](Index b, int worker) {
    Context serial(&context);
    const std::vector<Index> days = draw_days(panel.days, recipe.mean_block, seeds[b]);
    Panel sample = resample(panel, days, rooms[worker]);
    if (removes) {
      std::vector<double> room =
          recipe.remove_market
              ? market_of({sample.values, sample.days, sample.series}, sequence(sample.series))
              : std::vector<double>();
      const Panel factors = recipe.remove_market ? Panel{room.data(), panel.days, 1}
                                                 : resample(recipe.factors, days, room);
      remove_factors(sample, factors, {}, serial);
    }
    const std::vector<Index> kept = drop_constant(sample, leaves);
    const Offset steps = std::max(count_of(kept) - 1, 0);
    std::vector<int> fields(3 * steps + 1);
    const Span<int> left(fields.data(), steps);
    const Span<int> right(left.end(), steps);
    if (steps > 0) {
      Request request = recipe.request;
      request.weights.resize(kept.size());
      // Only the calling thread may reach the host, and the leaves are numbered anew.
      request.observer = nullptr;
      request.connect.reset();
      const auto fit = [&] { return fit_series(sample, recipe.measure, request, serial); };
      assemble(blaming(kept, fit), left, right, {right.end(), steps + 1}, serial);
    }
    results[b] = original.compare({left, right, {}}, kept, serial);
    context.advance(1);
  });
  return results;
}

}  // namespace hk
