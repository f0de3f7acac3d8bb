#include "kaon/bindings/madgraph/embedded_process.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>

#include "kaon/bindings/madgraph/channels/own_numbering.hpp"
#include "kaon/core/startup/placement.hpp"

namespace kaon::detail::madgraph {
namespace {

void fill(std::span<char> field, const std::string& text, std::string_view what) {
  if (text.size() >= field.size()) fail("{} is longer than the {} bytes that a library holds", what, field.size() - 1);
  text.copy(field.data(), text.size());
}

std::string filled_library(const std::string& blank, const EmbeddedProcess& embedded) {
  std::ostringstream bytes;
  bytes << std::ifstream(blank, std::ios::binary).rdbuf();
  std::string library = std::move(bytes).str();
  const std::size_t place = library.find(embedded.marker);
  if (place == std::string::npos || place != library.rfind(embedded.marker) ||
      place + sizeof(EmbeddedProcess) > library.size())
    fail("{} is not the blank library of this version of Kaon", blank);
  std::memcpy(&library[place], &embedded, sizeof(EmbeddedProcess));
  return library;
}

}  // namespace

std::string library_for_process(const std::string& blank, const std::vector<Process>& flavours,
                                const ModelSource& source, const ParamCard& card, LibraryOptions options) {
  require_same_but_for_flavours(flavours);
  std::vector<std::string> names;
  for (const Process& process : flavours) {
    // What the library would refuse when it is loaded is better refused now.
    amplitude::build_table(process, {.details = true, .memory_limit = node_memory_bytes()});
    require_madgraph_flows(process);
    require_madgraph_helicities(process);
    names.push_back(process.name());
  }
  const auto embedded = std::make_unique<EmbeddedProcess>();
  embedded->options = options;
  fill(embedded->process, fmt::format("{}", fmt::join(names, ";")), "the list of processes");
  embedded->has_complex_masses = source.options().complex_masses;
  fill(embedded->model, source.location(), "the model's path");
  fill(embedded->definitions, fmt::format("{}", fmt::join(source.options().definitions, ";")),
       "the list of multiparticles");
  fill(embedded->card, card.text(), card.name());
  return filled_library(blank, *embedded);
}

std::string library_for_folder(const std::string& blank, bool takes_igraph) {
  const auto embedded = std::make_unique<EmbeddedProcess>();
  embedded->options = {.takes_igraph = takes_igraph, .serves_folder = true};
  return filled_library(blank, *embedded);
}

}  // namespace kaon::detail::madgraph
