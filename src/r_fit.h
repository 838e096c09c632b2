// Conversions for the bindings that fit trees.
#pragma once

#include "fit/request.h"
#include "r_session.h"
#include "tree/merges.h"

namespace hk {

// `weights` may be NULL.
Request request_of(int linkage, SEXP weights, Index n);

// An unnamed list of `merge`, `height` and `order`.
SEXP tree_fields(const Merges& merges, Context& context);

}  // namespace hk
