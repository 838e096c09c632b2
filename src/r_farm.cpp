#include "r_farm.h"

#include "r_space.h"

namespace hk {
namespace {

using Rcpp::Named;

template <class T>
std::vector<T> vector_in(SEXP list, const char* name) {
  return Rcpp::as<std::vector<T>>(element(list, name));
}

Pass pass_of(SEXP list) {
  const auto number = [&](const char* name) { return Rf_asInteger(element(list, name)); };
  Pass pass{{static_cast<Metric>(number("metric")), Rf_asReal(element(list, "power")),
             static_cast<Form>(number("form")), R_pow},
            static_cast<Linkage>(number("linkage")),
            static_cast<Reading>(number("reading")),
            vector_in<Index>(list, "rows"),
            vector_in<double>(list, "weights"),
            Groups{{},
                   vector_in<Index>(list, "start"),
                   vector_in<double>(list, "mass"),
                   vector_in<double>(list, "total_mass"),
                   vector_in<double>(list, "inner")},
            {},
            number("length")};
  const Span<const int> merged = integers_of(element(list, "merged"));
  for (Offset i = 0; i < merged.size(); i += 2)
    pass.merges.push_back({merged[i], merged[i + 1], 0});
  if (pass.groups->size() == 0) pass.groups.reset();
  return pass;
}

}  // namespace

void RFarm::scatter(const Pass& pass, double parts, std::function<void(SEXP)> receive) const {
  const Groups groups = pass.groups.value_or(Groups());
  std::vector<Index> merged;
  for (const Merge& merge : pass.merges) merged.insert(merged.end(), {merge.a, merge.b});
  const Rcpp::List list = Rcpp::List::create(
      Named("metric") = static_cast<int>(pass.measure.metric), Named("power") = pass.measure.power,
      Named("form") = static_cast<int>(pass.measure.form),
      Named("linkage") = static_cast<int>(pass.linkage), Named("scale") = scale_,
      Named("rows") = kept_.empty() ? pass.rows : gather(kept_, pass.rows),
      Named("reading") = static_cast<int>(pass.reading), Named("merged") = merged,
      Named("weights") = pass.weights, Named("start") = groups.start, Named("mass") = groups.mass,
      Named("total_mass") = groups.total_mass, Named("inner") = groups.inner,
      Named("length") = pass.length);
  const Rcpp::RObject handle = R_MakeExternalPtr(&receive, R_NilValue, R_NilValue);
  const Rcpp::Function run(scatter_);
  run(list, parts, handle);
}

Shortlists RFarm::sweep(const Pass& pass) {
  Shortlists lists(pass.size(), pass.length, context_);
  scatter(pass, 1, [&](SEXP share) {
    const Span<const int> ids = integers_of(VECTOR_ELT(share, 0));
    const Span<const double> distances = doubles_of(VECTOR_ELT(share, 1));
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

void RFarm::fill(const Pass& pass, double* out) {
  constexpr double kBytesAtOnce = 100e6;
  scatter(pass, std::ceil(Triangle::bytes(pass.size()) / kBytesAtOnce), [&](SEXP share) {
    const Span<const double> values = doubles_of(VECTOR_ELT(share, 1));
    std::copy(values.begin(), values.end(),
              out + static_cast<Offset>(Rf_asReal(VECTOR_ELT(share, 0))));
  });
}

}  // namespace hk

// [[Rcpp::export(rng = false)]]
void core_receive_share(SEXP receive, SEXP share) {
  (*static_cast<std::function<void(SEXP)>*>(R_ExternalPtrAddr(receive)))(share);
}

// Ids and distances for a sweep; the place and the values for a part of a matrix.
// [[Rcpp::export(rng = false)]]
SEXP core_run_share(SEXP x, SEXP pass_list, int part, int parts) {
  return hk::in_session(Rf_GetRowNames(Rf_getAttrib(x, R_DimNamesSymbol)),
                        [&](hk::Context& context) {
                          const hk::Pass pass = hk::pass_of(pass_list);
                          const hk::Rows rows(hk::view_of(x), pass.measure, context,
                                              Rf_asReal(hk::element(pass_list, "scale")));
                          Rcpp::List result(2);
                          if (pass.length == 0) {
                            const auto place = [&](hk::Offset skipped, hk::Offset count) {
                              result[0] = static_cast<double>(skipped);
                              result[1] = hk::allocate_doubles(count, context);
                              return REAL(VECTOR_ELT(result, 1));
                            };
                            hk::fill_share(rows, pass, {part - 1, parts}, place, context);
                            return result;
                          }
                          const hk::Shortlists lists = hk::blaming(pass.rows, [&] {
                            return hk::sweep_share(rows, pass, {part - 1, parts}, context);
                          });
                          const hk::Offset count = hk::Offset{lists.size()} * lists.length();
                          result[0] = Rcpp::IntegerVector(Rcpp::no_init(count));
                          result[1] = hk::allocate_doubles(count, context);
                          int* ids = INTEGER(VECTOR_ELT(result, 0));
                          double* distances = REAL(VECTOR_ELT(result, 1));
                          for (hk::Index object = 0; object < lists.size(); ++object) {
                            for (const hk::Neighbour& other : lists.of(object)) {
                              *ids++ = other.id;
                              *distances++ = other.distance;
                            }
                          }
                          return result;
                        });
}
