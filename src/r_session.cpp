#include "r_session.h"

#include <unistd.h>

#include <cmath>

#include "base/buffer.h"
#include "simd/vec.h"

namespace hk {
namespace {

constexpr int kMostThreads = 1024;

// Set once, when the package is loaded.
int default_threads = 1;
auto loading_process = getpid();

// Options are read here because getOption() would take a tenth of the time of a small call.
int thread_count() {
  SEXP chosen = option("hclustkit.threads");
  if (chosen == R_NilValue) return getpid() == loading_process ? default_threads : 1;
  const double threads = Rf_isNumeric(chosen) && XLENGTH(chosen) == 1 ? Rf_asReal(chosen) : 0;
  if (!(threads >= 1) || threads != std::floor(threads)) throw Failure("threads", {});
  return static_cast<int>(std::min<double>(threads, kMostThreads));
}

}  // namespace

SEXP option(const char* name) { return Rf_GetOption1(Rf_install(name)); }

bool wide_vectors() { return has_wide_vectors() && option("hclustkit.test_narrow") == R_NilValue; }

RSession::RSession() : context_(*this, thread_count(), wide_vectors()) {}

RSession::~RSession() {
  if (!reported_) return;
  // An exception may be in flight, so R must not jump out of here.
  const auto close = [](void*) {
    SEXP call = PROTECT(Rf_lang1(Rf_install("close_progress")));
    Rf_eval(call, R_FindNamespace(PROTECT(Rf_mkString("hclustkit"))));
    UNPROTECT(2);
  };
  R_ToplevelExec(close, nullptr);
}

void RSession::poll(const char* stage, double fraction_done) {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
  if (std::chrono::steady_clock::now() - start_ < std::chrono::seconds(2)) return;
  reported_ = true;
  call_r("show_progress", stage, fraction_done);
}

bool RSession::can_spare(double bytes) { return Rcpp::as<bool>(call_r("can_spare", bytes)); }

void signal_failure(const Failure& failure, SEXP labels) {
  call_r("abort_core", failure.cause, to_r_indices(failure.rows), failure.bytes, labels);
}

Rcpp::RObject allocate_doubles(Offset size, Context& context) {
  const std::size_t bytes = size * sizeof(double);
  context.require_memory(static_cast<double>(bytes));
  if (size < 100000) return Rf_allocVector(REALSXP, size);
  const auto allocate = [](void* count) {
    return Rf_allocVector(REALSXP, *static_cast<Offset*>(count));
  };
  Rcpp::RObject result = Rcpp::unwindProtect([&] {
    return R_tryCatchError(
        allocate, &size, [](SEXP, void*) { return R_NilValue; }, nullptr);
  });
  if (result.isNULL()) throw Failure("memory", {}, static_cast<double>(bytes));
  prefer_huge_pages(REAL(result), bytes);
  return result;
}

Rcpp::RObject allocate_dist(Index n, SEXP attributes, Context& context) {
  Rcpp::RObject result = allocate_doubles(pair_count(n), context);
  SEXP names = Rf_getAttrib(attributes, R_NamesSymbol);
  for (R_xlen_t i = 0; i < XLENGTH(attributes); ++i) {
    Rf_setAttrib(result, Rf_installChar(STRING_ELT(names, i)), VECTOR_ELT(attributes, i));
  }
  return result;
}

Index dist_size(SEXP d) {
  static SEXP name = Rf_install("Size");
  SEXP size = Rf_getAttrib(d, name);
  const double n = Rf_isNumeric(size) && XLENGTH(size) == 1 ? Rf_asReal(size) : 0;
  return n >= 0 && n <= INT32_MAX && n == std::floor(n) ? static_cast<Index>(n) : 0;
}

std::vector<Index> from_r_indices(SEXP indices) {
  std::vector<Index> result;
  result.reserve(XLENGTH(indices));
  for (const int index : integers_of(indices))
    result.push_back(index == NA_INTEGER ? kNone : index - 1);
  return result;
}

Rcpp::IntegerVector to_r_indices(Span<const Index> indices) {
  Rcpp::IntegerVector result(Rcpp::no_init(count_of(indices)));
  std::transform(indices.begin(), indices.end(), result.begin(),
                 [](Index index) { return index == kNone ? NA_INTEGER : index + 1; });
  return result;
}

}  // namespace hk

// [[Rcpp::export(rng = false)]]
void core_set_default_threads(int threads) { hk::default_threads = threads; }
