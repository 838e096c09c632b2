#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/centre_search.h"
#include "engine/centre_sweeps.h"
#include "engine/heap.h"
#include "engine/kd_single.h"
#include "engine/line.h"
#include "engine/sweep_single.h"
#include "engine/sweeps.h"
#include "fit/duplicates.h"
#include "fit/finish.h"
#include "fit/fit.h"
#include "fit/plan.h"
#include "metric/points.h"

namespace hk {
namespace {

// Where ties must fall as in stats, another engine's tree stands if no decision was this close.
constexpr double kTieMargin = 1e-10;

// One fit of distinct rows.
class RowFit {
 public:
  RowFit(const Rows& rows, Measure measure, const Request& request, double margin, Context& context)
      : rows_(rows),
        n_(rows.size()),
        measure_(measure),
        request_(request),
        linkage_(request.linkage),
        margin_(margin),
        context_(context) {}

  // Nothing if a near tie leaves the job to replay.
  std::optional<Merges> run() {
    const Probes probes{
        [&](double most, bool far) { return kd_search_within(tree(), most, far, context_); },
        [&] {
          return Screen::suits(rows_, sequence(n_), working_measure(), context_,
                               Precision::kDouble);
        }};
    const Engine engine =
        plan(request_, {n_, rows_.dimension(), working_measure(), rows_.any_gap()}, probes);
    if (engine != Engine::kKdTree) tree_.reset();
    if (engine == Engine::kReplay) {
      if (margin_ > 0) return std::nullopt;
      return replay_exactly(points(), request_.on_squares(), request_, context_);
    }
    Attempt attempt;
    if (engine == Engine::kLine) {
      attempt = merge_on_line({rows_[0], n_}, request_.weights, linkage_, margin_, context_);
      sort_by_height(attempt.merges, context_);
    } else {
      attempt = engine == Engine::kKdTree ? on_kd_tree() : from_all_pairs(engine);
    }
    const bool sorted = engine == Engine::kLine || is_reducible(linkage_);
    if (attempt.near_tie || (sorted && has_close_heights(attempt.merges, margin_))) {
      return std::nullopt;
    }
    return std::move(attempt.merges);
  }

 private:
  KdTree& tree() {
    if (!tree_) tree_.emplace(rows_.view(), context_);
    return *tree_;
  }

  // Gives squares if the linkage works on them.
  Measure working_measure() const {
    Measure measure = measure_;
    if (request_.on_squares()) measure.form = Form::kSquaredChord;
    return measure;
  }

  Points points() const { return {rows_, working_measure(), context_.wide_vectors()}; }

  Passes passes_over(const std::vector<Index>& objects) const {
    return {rows_,         objects, gather(request_.weights, objects), working_measure(), linkage_,
            request_.farm, context_};
  }

  SweepSettings sweep_settings() const {
    // Only a matrix tells of every near tie, and where those matter it is at most 16 MB.
    return {linkage_, margin_, margin_ > 0 ? 64e6 : request_.memory, replay_limit(request_)};
  }

  void from_squared_chords(Merges& merges) const {
    context_.parallel_each(count_of(merges), 3, [&](Index i) {
      merges[i].height = measure_.from_squared_chord(merges[i].height);
    });
  }

  Attempt from_all_pairs(Engine engine) const {
    const Passes passes = passes_over(sequence(n_));
    Attempt attempt;
    if (engine == Engine::kPrim) {
      Triangle matrix(n_, context_);
      passes.fill(nullptr, matrix.writable());
      attempt.merges = fit_distances(matrix, request_, context_);
    } else if (linkage_ == Linkage::kSingle) {
      attempt.merges = sweep_spanning_tree(points(), passes, context_);
    } else if (engine == Engine::kCentres) {
      attempt.merges = sweep_centres(passes, replay_limit(request_) / 4, context_);
    } else {
      Partition partition(linkage_, request_.weights);
      sweep_computed(points(), passes, partition, sweep_settings(), attempt, context_);
    }
    put_in_order(attempt.merges, linkage_, n_, context_);
    if (request_.on_squares()) from_squared_chords(attempt.merges);
    return attempt;
  }

  Attempt on_kd_tree() {
    // A copy, since the tree goes before the merges are renumbered.
    const Array<Index> order =
        context_.tabulate(n_, [&sorted = tree().order()](Index i) { return sorted[i]; });
    const bool pools = linkage_ == Linkage::kAverage || linkage_ == Linkage::kMcquitty;
    Attempt attempt;
    if (linkage_ == Linkage::kSingle) {
      attempt.merges = kd_spanning_tree(tree(), context_);
    } else {
      attempt = merge_centres(order, pools);
    }
    tree_.reset();
    put_in_order(attempt.merges, linkage_, n_, context_);
    if (!pools) from_squared_chords(attempt.merges);
    context_.parallel_each(count_of(attempt.merges), 5, [&](Index i) {
      Merge& merge = attempt.merges[i];
      merge = {order[merge.a], order[merge.b], merge.height};
    });
    return attempt;
  }

  // Merges number the rows by their place in `order`.
  Attempt merge_centres(const Array<Index>& order, bool pools) {
    // Pooling reads every pair once in the end, so the search may read only a small share of them.
    std::optional<Points> members;
    if (pools) members.emplace(rows_, order, measure_, context_.wide_vectors());
    CentreSearch search(std::move(*tree_), context_.gather(request_.weights, order), linkage_,
                        {pools ? &*members : nullptr, measure_, pair_count(n_) / 64}, margin_,
                        context_);
    const Index fewest = pools ? std::min(n_ / 8 + 1, 2000) : 1;
    // The tree is rebuilt when this share of it is left: sooner where searches are dear, unless, as
    // with the heap, they must then all be made again.
    const double share_left =
        std::clamp(is_reducible(linkage_) ? 1 - 1.3 / rows_.dimension() : 0, 1.0 / 3, 0.8);
    Attempt attempt;
    attempt.merges.reserve(n_);
    context_.begin_stage("Merging", n_);
    for (Array<Neighbour> known;;) {
      const bool last = search.size() < (is_geometric(linkage_) ? 200 : 12);
      const Index goal =
          last ? fewest : std::max(fewest, static_cast<Index>(search.size() * share_left));
      const Attempt part = is_reducible(linkage_)
                               ? Attempt{merge_in_rounds(search, goal, known, context_)}
                               : merge_in_order(search, goal, margin_, context_);
      append_merges(attempt.merges, part.merges, search.objects(), context_);
      attempt.near_tie = part.near_tie || search.near_tie();
      if (attempt.near_tie || search.spent() || n_ - count_of(attempt.merges) <= fewest) break;
      search.rebuild(known);
    }
    if (pools && !attempt.near_tie) {
      sweep_computed(*members, passes_over({order.begin(), order.end()}), search.partition(),
                     sweep_settings(), attempt, context_);
    }
    return attempt;
  }

  const Rows& rows_;
  Index n_;
  Measure measure_;
  const Request& request_;
  Linkage linkage_;
  double margin_;
  Context& context_;
  std::optional<KdTree> tree_;
};

Merges fit_prepared(Rows& rows, Measure measure, const Request& request, Context& context) {
  const Index n = rows.size();
  const bool wide = context.wide_vectors();
  if (request.stats_ties(n)) {
    const std::optional<Merges> merges = RowFit(rows, measure, request, kTieMargin, context).run();
    return merges ? *merges : replay_exactly(Points(rows, measure, wide), false, request, context);
  }
  Distinct distinct = fold_duplicates(rows, request.weights, context);
  if (distinct.repeats.empty()) return *RowFit(rows, measure, request, 0, context).run();

  // Some metrics leave even a row's distance to its copy undefined.
  std::vector<char> checked(rows.any_gap() || measure.metric == Metric::kCanberra ? n : 0);
  for (const Merge& repeat : checked.empty() ? Merges() : distinct.repeats) {
    if (std::exchange(checked[repeat.a], 1) != 0) continue;
    const Points alone(rows, {&repeat.a, 1}, measure, wide);
    if (std::isnan(alone.at(0, 0))) throw missing_distance(repeat.a, repeat.b);
  }
  Merges merges = std::move(distinct.repeats);
  if (distinct.rows.size() == 1) return merges;
  rows.keep(distinct.rows);
  if (request.farm != nullptr) request.farm->note_kept(distinct.rows);
  Request folded = request;
  folded.weights = std::move(distinct.weights);
  const auto fit = [&] { return *RowFit(rows, measure, folded, 0, context).run(); };
  append_merges(merges, blaming(distinct.rows, fit), distinct.rows, context);
  return merges;
}

}  // namespace

Merges fit_rows(MatrixView data, Measure measure, const Request& request, Context& context) {
  if (is_geometric(request.linkage)) measure.form = Form::kChord;
  const double scale = safe_scale(data, measure, context);
  Rows rows(data, measure, context, scale);
  if (is_geometric(request.linkage) && rows.any_gap()) throw Failure("invalid", {});
  if (request.farm != nullptr) request.farm->note_scale(scale);
  Merges merges = fit_prepared(rows, measure, request, context);
  context.parallel_each(count_of(merges), 2, [&](Index i) { merges[i].height /= scale; });
  return merges;
}

}  // namespace hk
