// The core's view of R: options, interrupts, progress and errors. Every binding goes through here.
#pragma once

#include <Rcpp/Lightest>

#include <string_view>
#include <vector>

#include "base/context.h"
#include "base/failure.h"
#include "metric/metric.h"

namespace hk {

// Calls an R function of this package.
template <class... Arguments>
Rcpp::RObject call_r(const char* name, const Arguments&... arguments) {
  const Rcpp::Function function(name, Rcpp::Environment::namespace_env("hclustkit"));
  return function(arguments...);
}

int thread_count();
bool wide_vectors();

class RSession : public Host {
 public:
  RSession() = default;
  ~RSession() override;
  RSession(const RSession&) = delete;
  RSession& operator=(const RSession&) = delete;

  void poll(const char* stage, double fraction_done) override;
  bool can_spare(double bytes) override;
  std::unique_ptr<Team> lend_team() override;
  void keep_team(std::unique_ptr<Team> team) override;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool reported_ = false;
};

// Signals the R condition for a failure, naming objects by `labels`.
void signal_failure(const Failure& failure, SEXP labels);

// Runs work(context). Tasks and buffers are gone by the time any condition reaches R.
template <class Work>
Rcpp::RObject in_session(SEXP labels, Work work) {
  try {
    RSession session;
    Context context(session, thread_count(), wide_vectors());
    return work(context);
  } catch (const Failure& failure) {
    signal_failure(failure, labels);
  } catch (const std::bad_alloc&) {
    signal_failure(Failure("memory", {}), labels);
  }
  return R_NilValue;
}

// An uninitialised vector, which may be large. Throws a Failure if there is no room.
Rcpp::RObject allocate_doubles(Offset size, Context& context);

// The same for the distances between n objects, with a named list of attributes, which
// it would take a copy to set in R.
Rcpp::RObject allocate_dist(Index n, SEXP attributes, Context& context);

// A class of list. Its names are made once, since making them takes as long as a small job.
class ListClass {
 public:
  // Without a name, the lists are plain.
  ListClass(const char* name, std::initializer_list<const char*> fields);
  // An object with every field NULL.
  SEXP make() const;

 private:
  SEXP name_;
  SEXP fields_;
};

// The text of a plain string, or "".
std::string_view text_of(SEXP x);

// The value of one number that is whole and from 0 to INT32_MAX, or 0.
Index count_in(SEXP x);

// A matrix of doubles.
inline MatrixView view_of(SEXP matrix) {
  return {REAL_RO(matrix), Rf_nrows(matrix), Rf_ncols(matrix), 1, Rf_nrows(matrix)};
}

// The number of objects that a `dist` claims to have, or 0.
Index dist_size(SEXP d);
// Whether `d` holds the right number of doubles for that, and it is 2 or more.
bool is_sound_dist(SEXP d);

inline Span<const double> doubles_of(SEXP vector) { return {REAL_RO(vector), XLENGTH(vector)}; }
inline Span<const int> integers_of(SEXP vector) { return {INTEGER_RO(vector), XLENGTH(vector)}; }
inline Span<int> writable_integers(SEXP vector) { return {INTEGER(vector), XLENGTH(vector)}; }

// R counts from 1.
std::vector<Index> from_r_indices(SEXP indices);
Rcpp::IntegerVector to_r_indices(Span<const Index> indices);

inline Measure measure_of(int metric, double power) {
  return {static_cast<Metric>(metric - 1), power, Form::kNatural, R_pow};
}

}  // namespace hk
