#include "kaon/bindings/madgraph/this_library.hpp"

#include "kaon/bindings/madgraph/channels/own_numbering.hpp"
#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

constinit EmbeddedProcess blank_process;

ModelOptions embedded_options() {
  const EmbeddedProcess& embedded = embedded_process();
  if (embedded.options.serves_folder) fail("this library serves only the MadEvent folder that it was made for");
  if (embedded.process[0] == 0) fail("this library is blank; kaon library makes one for a process");
  ModelOptions options{.name = embedded.model, .complex_masses = embedded.has_complex_masses};
  for (const std::string_view definition : pieces_of(embedded.definitions, ';')) {
    if (!definition.empty()) options.definitions.emplace_back(definition);
  }
  return options;
}

/// A built-in model drops the vertices that a card makes zero, whereas MadGraph keeps all that the restriction has.
ParamCard card_with_all_vertices() {
  ParamCard card = card_at(nullptr);
  const ParamCard restricted = embedded_model().default_card();
  constexpr int last_fermion = 16;
  for (const char* block : {"mass", "yukawa", "wolfenstein"}) {
    for (int index = 1; index <= last_fermion; ++index) {
      const double value = restricted.value({block, {index}}, block).value_or(0);
      if (value != 0 && card.value({block, {index}}, block) == 0) card.set(block, index, value);
    }
  }
  return card;
}

CallerNumbering find_embedded_numbering() {
  const VertexOrder order = vertex_order_of(embedded_process().model);
  const std::vector<Process> flavours =
      flavours_with(order == VertexOrder::as_listed ? card_at(nullptr) : card_with_all_vertices());
  std::int64_t most = 0;
  for (const Process& process : flavours) most = std::max(most, amplitude::count_diagrams(process));
  if (most <= amplitude::DiagramTrees::most_diagrams) return own_numbering(flavours, order);
  CallerNumbering numbering = own_numbering(flavours, std::nullopt);
  numbering.diagrams = static_cast<int>(most);
  return numbering;
}

}  // namespace

const EmbeddedProcess& embedded_process() {
  // The file changes after it is linked, so the compiler must assume nothing about the contents.
  const EmbeddedProcess* volatile address = &blank_process;
  return *address;
}

const ModelSource& embedded_model() {
  static const ModelSource source(embedded_options());
  return source;
}

ParamCard card_at(const char* path) {
  if (path == nullptr || *path == 0) return {embedded_process().card, "the library's own card"};
  return {InputFile(path).read(std::size_t{1} << 24), path};
}

std::vector<Process> flavours_with(const ParamCard& card) {
  const auto model = std::make_shared<const Model>(embedded_model().model(card));
  std::vector<Process> flavours;
  for (const std::string_view text : pieces_of(embedded_process().process, ';')) flavours.emplace_back(model, text);
  return flavours;
}

const CallerNumbering& embedded_numbering() {
  static const CallerNumbering numbering = find_embedded_numbering();
  return numbering;
}

}  // namespace kaon::detail::madgraph
