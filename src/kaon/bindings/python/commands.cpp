// The program's own commands, run within Python's process.

#include "kaon/bindings/python/models.hpp"
#include "kaon/bindings/python/work.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/events/event.hpp"
#include "kaon/pde/output/vtk.hpp"
#include "run_command.hpp"

namespace kaon::detail::python {
namespace {

template <class... Values>
void append_row(std::vector<double>& table, const Values&... values) {
  table.insert(table.end(), {static_cast<double>(values)...});
}

/// python/kaon/events.py names the tables' columns.
std::function<void(const Event&)> event_keeper(Call& call) {
  return [&heads = call.arrays["heads"], &particles = call.arrays["particles"],
          &weights = call.arrays["weights"]](const Event& event) {
    append_row(heads, event.particles.size(), event.process, event.weight, event.scale, event.renormalisation_scale,
               event.alpha_s, event.alpha_qed);
    weights.insert(weights.end(), event.weights.begin(), event.weights.end());
    for (const EventParticle& particle : event.particles) {
      const auto& p = particle.momentum;
      append_row(particles, particle.pdg, particle.status, particle.mothers[0], particle.colours[0],
                 particle.colours[1], p[0], p[1], p[2], p[3], particle.mass, particle.helicity, particle.lifetime,
                 particle.jet_scale);
    }
  };
}

void keep_solution(const VtkPiece& piece, Call& call) {
  call.arrays["points"] = piece.points;
  call.arrays["ghosts"].assign(piece.ghosts.begin(), piece.ghosts.end());
  call.arrays["cells"].assign(piece.cells.begin(), piece.cells.end());
  call.arrays["cell_kind"] = {static_cast<double>(piece.cell_type), static_cast<double>(piece.per_cell)};
  if (piece.regions) call.arrays["regions"].assign(piece.regions->begin(), piece.regions->end());
  for (const VtkPiece::PointField& field : piece.fields)
    call.arrays[fmt::format("field {} {}", field.components, field.name)] = field.values;
}

}  // namespace

void run_command(Call& call, int session, const Words& words, const std::optional<Handle>& model, bool keeps) {
  // A context of its own keeps the command's profile and schedules apart.
  Context context(Session::numbered(session).context().communicator().handle());
  std::vector<std::unique_ptr<cli::Command>> commands;
  for (const auto make :
       {cli::make_pde_command, cli::make_generate_command, cli::make_run_command, cli::make_info_command}) {
    commands.push_back(make());
  }
  std::vector<const char*> line{"kaon"};
  for (const std::string& word : words) line.push_back(word.c_str());
  const cli::Invocation invocation = cli::parse_command_line(static_cast<int>(line.size()), line.data(), commands);
  if (invocation.command == nullptr) fail("{}", invocation.text);

  cli::Caller& caller = invocation.command->caller;
  caller.wants_stop = [&] { return call.is_given_up.load(); };
  if (model) caller.model = &model->as<LoadedModel>().files;
  if (keeps) {
    caller.take_event = event_keeper(call);
    caller.take_solution = [&](const VtkPiece& piece) { keep_solution(piece, call); };
  }
  RunFiles files(context.communicator());
  const cli::ExitStatus status = cli::run_command(*invocation.command, invocation.options, context, files, call.report);
  caller.stop_if_wanted(context.communicator());
  call.report.set("status", static_cast<int>(status));
  call.report.set("summary", call.report.summary());
  // Only the root's report is sure to be whole.
  call.json = call.report.json();
  context.communicator().broadcast(call.json);
}

}  // namespace kaon::detail::python
