// Conversions for the bindings that fit trees.
#pragma once

#include "fit/request.h"
#include "r_session.h"
#include "tree/merges.h"

namespace hk {

// For n objects. `linkage` is a position in R's `linkage_names`, and `weights` may be NULL.
Request request_of(SEXP linkage, SEXP weights, Index n);
// The same for rows under `measure`, within `memory` bytes.
Request request_of(SEXP linkage, SEXP weights, Index n, Measure measure, SEXP memory);

// An unnamed list of `merge`, `height` and `order`.
SEXP tree_fields(const Merges& merges, Context& context);

}  // namespace hk
