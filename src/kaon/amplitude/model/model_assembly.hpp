#pragma once

// The steps by which every model, built in or read from files, comes into the compiler's form.

#include "kaon/amplitude/model/lorentz_structure.hpp"

namespace kaon::detail::amplitude {

using ComplexCouplings = std::array<std::complex<double>, 3>;

/// Adds `pattern`, whose particles, orders and fused Lorentz structure are set, with one part. Couplings of different
/// phases make separate vertices.
void add_fused_vertex(Model& model, Vertex pattern, const std::vector<VertexFlow>& colour,
                      const ComplexCouplings& couplings);

/// The same for any structure, which is the Feynman rule without its factor of i. It is fused if it can be. The slots
/// must be in the order that Lorentz describes.
void add_vertex(Model& model, Vertex pattern, const std::vector<VertexFlow>& colour, LorentzStructure structure);

/// MadGraph's p, j, l+, l-, vl and vl~, as far as the model has their particles. There the first two have the b if the
/// restriction makes it massless, and not if only a card does.
void add_usual_multiparticles(Model& model, bool with_bottom);

/// The scale in GeV at which a card gives the strong coupling: the model's Z mass, or else the measured one.
double scale_of_alpha_s(const Model& model);

/// The index of the particle with this PDG code, or -1.
int particle_with_code(const Model& model, int pdg);

}  // namespace kaon::detail::amplitude
