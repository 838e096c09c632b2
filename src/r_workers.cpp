#include "r_workers.h"

#include <algorithm>

namespace hk {
namespace {

using Rcpp::Named;

SEXP receiver_tag() { return Rf_install("hclustkit_receiver"); }

// A pass travels with the core's own indices, which start at 0.
std::vector<Index> places_in(SEXP list, const char* name, Index count) {
  const Span<const int> places = integers_of(element(list, name));
  for (const int place : places) require(place >= 0 && place < count);
  return {places.begin(), places.end()};
}

std::optional<Groups> groups_of(SEXP list, Index objects) {
  const auto numbers = [&](const char* name, Offset size) {
    const Span<const double> values = doubles_of(element(list, name), size);
    return std::vector<double>(values.begin(), values.end());
  };
  const std::vector<Index> start = places_in(list, "start", objects + 1);
  if (start.size() <= 1) return std::nullopt;
  require(start.front() == 0 && start.back() == objects &&
          std::adjacent_find(start.begin(), start.end(), std::greater_equal<>()) == start.end());
  const Index count = count_of(start) - 1;
  return Groups{
      {}, start, numbers("mass", objects), numbers("total_mass", count), numbers("inner", count)};
}

Merges merges_of(SEXP list, Index objects) {
  const std::vector<Index> merged = places_in(list, "merged", objects);
  require(merged.size() % 2 == 0);
  Merges merges;
  std::vector<char> absorbed(objects);
  for (Index i = 0; i < count_of(merged); i += 2) {
    require(std::exchange(absorbed[merged[i + 1]], 1) == 0 && absorbed[merged[i]] == 0);
    merges.push_back({merged[i], merged[i + 1], 0});
  }
  return merges;
}

// A pass over some of `count` rows.
Pass pass_of(SEXP list, Index count) {
  const auto choice = [&](const char* name, auto last) {
    return static_cast<decltype(last)>(whole_of(element(list, name), 0, static_cast<Index>(last)));
  };
  Pass pass{};
  pass.measure =
      measure_of(element(list, "metric"), number_of(element(list, "power"), 0, kInfinity));
  pass.measure.form = choice("form", Form::kSquaredChord);
  pass.linkage = id_of(element(list, "linkage"), kLinkages);
  pass.reading = choice("reading", Reading::kCentres);
  pass.rows = places_in(list, "rows", count);
  const Index objects = count_of(pass.rows);
  pass.weights = weights_of(element(list, "weights"), objects);
  pass.groups = groups_of(list, objects);
  pass.merges = merges_of(list, objects);
  require(!pass.groups || is_reducible(pass.linkage));
  require(pass.size() >= 2 &&
          (pass.reading == Reading::kCentres ? !pass.groups : pass.merges.empty()));
  pass.length = whole_of(element(list, "length"), 0, pass.size() - 1);
  return pass;
}

Rcpp::List fill_result(const Rows& rows, const Pass& pass, Share share, Context& context) {
  double start = 0;
  Rcpp::RObject distances;
  const auto place = [&](Offset skipped, Offset count) {
    start = static_cast<double>(skipped);
    distances = allocate_doubles(count, context);
    return REAL(distances);
  };
  fill_share(rows, pass, share, place, context);
  return Rcpp::List::create(Named("skipped") = start, Named("distances") = distances);
}

Rcpp::List lists_result(const Rows& rows, const Pass& pass, Share share, Context& context) {
  const NeighbourLists lists =
      blaming(pass.rows, [&] { return lists_share(rows, pass, share, context); });
  const Offset count = Offset{lists.size()} * lists.length();
  Rcpp::IntegerVector ids(Rcpp::no_init(count));
  const Rcpp::RObject distances = allocate_doubles(count, context);
  int* id = ids.begin();
  double* distance = REAL(distances);
  for (Index object = 0; object < lists.size(); ++object) {
    for (const Neighbour& other : lists.of(object)) {
      *id++ = other.id;
      *distance++ = other.distance;
    }
  }
  return Rcpp::List::create(Named("ids") = ids, Named("distances") = distances);
}

}  // namespace

void RWorkers::scatter(const Pass& pass, double parts, std::function<void(SEXP)> receive) const {
  const Groups groups = pass.groups.value_or(Groups());
  std::vector<Index> merged;
  for (const Merge& merge : pass.merges) merged.insert(merged.end(), {merge.a, merge.b});
  const Rcpp::List list = Rcpp::List::create(
      Named("metric") = pass.measure.traits().name, Named("power") = pass.measure.power,
      Named("form") = static_cast<int>(pass.measure.form),
      Named("linkage") = kLinkages[static_cast<int>(pass.linkage)].name, Named("scale") = scale_,
      Named("rows") = kept_.empty() ? pass.rows : gather(kept_, pass.rows),
      Named("reading") = static_cast<int>(pass.reading), Named("merged") = merged,
      Named("weights") = pass.weights, Named("start") = groups.start, Named("mass") = groups.mass,
      Named("total_mass") = groups.total_mass, Named("inner") = groups.inner,
      Named("length") = pass.length);
  const Rcpp::RObject handle = R_MakeExternalPtr(&receive, receiver_tag(), R_NilValue);
  // R may keep the handle after `receive` is gone.
  const std::unique_ptr<SEXPREC, void (*)(SEXP)> expiry(handle, R_ClearExternalPtr);
  const Rcpp::Function run(scatter_);
  run(list, parts, handle);
}

NeighbourLists RWorkers::neighbour_pass(const Pass& pass) {
  NeighbourLists lists(pass.size(), pass.length, context_);
  scatter(pass, 1, [&](SEXP share) {
    const Offset count = Offset{lists.size()} * pass.length;
    const Span<const int> ids = integers_of(element(share, "ids"), count);
    const Span<const double> distances = doubles_of(element(share, "distances"), count);
    for (const int id : ids) require(id >= kNone && id < lists.size());
    context_.parallel_ranges(lists.size(), 10.0 * pass.length, [&](Index first, Index last, int) {
      std::vector<Neighbour> list(pass.length);
      for (Index object = first; object < last; ++object) {
        const Offset start = Offset{object} * pass.length;
        for (Index k = 0; k < pass.length; ++k) list[k] = {ids[start + k], distances[start + k]};
        lists.absorb(object, list);
      }
    });
  });
  return lists;
}

void RWorkers::fill(const Pass& pass, double* out) {
  constexpr double kBytesAtOnce = 100e6;
  scatter(pass, std::ceil(Triangle::bytes(pass.size()) / kBytesAtOnce), [&](SEXP share) {
    const Span<const double> values = doubles_of(element(share, "distances"));
    const auto room = static_cast<double>(pair_count(pass.size()) - values.size());
    std::copy(values.begin(), values.end(),
              out + static_cast<Offset>(number_of(element(share, "skipped"), 0, room)));
  });
}

}  // namespace hk

// [[Rcpp::export(rng = false)]]
SEXP core_receive_share(SEXP receive, SEXP share) {
  return hk::in_session(R_NilValue, [&](hk::Context&) {
    hk::require(TYPEOF(receive) == EXTPTRSXP && R_ExternalPtrTag(receive) == hk::receiver_tag() &&
                R_ExternalPtrAddr(receive) != nullptr);
    (*static_cast<std::function<void(SEXP)>*>(R_ExternalPtrAddr(receive)))(share);
    return R_NilValue;
  });
}

// Ids and distances for a neighbour pass; the place and the distances for a part of a matrix.
// [[Rcpp::export(rng = false)]]
SEXP core_run_share(SEXP x, SEXP pass_list, int part, int parts, SEXP labels) {
  return hk::in_session(labels, [&](hk::Context& context) {
    hk::require(part >= 1 && part <= parts);
    const hk::MatrixView data = hk::view_of(x);
    const hk::Pass pass = hk::pass_of(pass_list, data.rows);
    const hk::Rows rows(data, pass.measure, context,
                        hk::number_of(hk::element(pass_list, "scale"), 0, hk::kInfinity));
    hk::require(pass.reading == hk::Reading::kDistances || !rows.any_missing());
    const auto run = pass.length == 0 ? hk::fill_result : hk::lists_result;
    return run(rows, pass, {part - 1, parts}, context);
  });
}
