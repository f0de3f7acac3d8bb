// What MadGraph leaves in a process folder: MadGraph 7's list of subprocesses, or MadEvent's Fortran.

#include "fuzz.hpp"
#include "kaon/amplitude/model/param_card.hpp"
#include "kaon/bindings/madgraph/channels/own_numbering.hpp"
#include "kaon/bindings/madgraph/channels/weight_tables.hpp"
#include "kaon/bindings/madgraph/madevent/fortran_text.hpp"
#include "kaon/bindings/madgraph/madevent/matrix_file.hpp"
#include "kaon/bindings/madgraph/madevent/replaced_sources.hpp"
#include "kaon/bindings/madgraph/subprocess_list.hpp"

void kaon::detail::fuzz::read_input(std::string_view bytes) {
  using namespace madgraph;
  const std::string text(bytes);
  if (text.starts_with('[')) {
    static const auto model = std::make_shared<const Model>(standard_model(ParamCard::standard()));
    static const std::vector flavours{Process(model, "u u > u u")};
    static const CallerNumbering own = own_numbering(flavours, VertexOrder::sm);
    if (const std::optional<CallerNumbering> found = numbering_in_subprocess_list(text, "list", flavours, own)) {
      const ValueTable values(flavours[0], *found, {});
      build_channel_table(flavours[0], *found, {}, {});
    }
    return;
  }
  checksums_in_text(text);
  FortranData().read(fortran_statements(text), {"iforest", "icolamp", "idup"}, "tables");
  const MatrixFile matrix(text, "matrix1.f", "1");
}
