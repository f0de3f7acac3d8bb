#pragma once

// What kaon library has written into this copy of the library.

#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"
#include "kaon/bindings/madgraph/embedded_process.hpp"

namespace kaon::detail::madgraph {

const EmbeddedProcess& embedded_process();
/// It is read when it is first needed.
const ModelSource& embedded_model();

/// A null or empty path gives the embedded card.
ParamCard card_at(const char* path);
std::vector<Process> flavours_with(const ParamCard& card);

/// The own_numbering() of the flavours, which no caller's card changes. It has no channels if the diagrams are too
/// many.
const CallerNumbering& embedded_numbering();

}  // namespace kaon::detail::madgraph
