#pragma once

#include <functional>

#include "kaon/amplitude/model/param_card.hpp"
#include "kaon/amplitude/model/process_syntax.hpp"

namespace kaon::detail::events {

/// The decay table of the particle with this PDG code, which is positive.
using DecayTables = std::function<std::vector<ParamCard::Branching>(int)>;

/// The share of a particle's decays that `decay` stands for, with those of its products. `parent` is an index into the
/// model's particles. The share is zero if the tables lack one of the steps.
double branching_ratio(const Model& model, int parent, const amplitude::ProcessSyntax& decay,
                       const DecayTables& tables);

/// The same for several identical particles, from the text and the ratio of each decay that is written for them. With
/// as many decays as parents they pair up, in each of the distinct ways. Otherwise each parent takes all of them.
double ratio_of_identical(const std::vector<std::pair<std::string, double>>& decays, int parents);

}  // namespace kaon::detail::events
