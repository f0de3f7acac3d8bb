#pragma once

// An event's weight for other values of the model's parameters: w |M_new|^2 / |M_old|^2, at the same momenta.

#include <map>

#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/processes/diagram_numbering.hpp"
#include "kaon/events/unweighting/kept_point.hpp"
#include "kaon/events/weight_label.hpp"

namespace kaon::detail::events {

/// Nothing here communicates.
class Reweighting {
 public:
  /// `parameters` is the run's card. Throws Error for a point that cannot be reached from the run's events.
  Reweighting(Context& context, const RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters);

  const std::vector<WeightLabel>& labels() const { return labels_; }
  /// The factors on the events' weights, as [parameter point][event].
  std::vector<double> factors(std::span<const KeptPoint> points);

  struct Batch;
  struct Values;

 private:
  struct Element {
    std::optional<DetailedMatrixElement> by_helicity;
    std::optional<MatrixElement> summed;
  };

  /// Other parameters may tell apart the subprocesses of a group, so each model sorts them anew as it meets them.
  struct ParameterPoint {
    std::shared_ptr<const Model> model;
    bool keeps_helicities = true;
    DiagramNumbering numbering;
    std::map<std::string_view, int> number_of_subprocess;
    std::map<int, Element> elements;
  };

  /// With the run's orders spelt out. Otherwise higher ones would step in where a point turns a coupling off.
  const std::string& process_of(const KeptPoint& point);
  int number_of(ParameterPoint& parameters, const KeptPoint& point);
  Element element_for(ParameterPoint& parameters, const KeptPoint& point);
  Batch batch_of(const std::vector<const KeptPoint*>& points) const;
  static Values values_of(const Element& element, const Batch& batch);

  Context& context_;
  const RunSetup& setup_;
  /// The run's own, with helicities summed and with them kept.
  ParameterPoint own_[2];
  std::vector<ParameterPoint> others_;
  std::map<std::string_view, std::string> with_orders_;
  std::vector<WeightLabel> labels_;
  int kept_elements_ = 0;
};

}  // namespace kaon::detail::events
