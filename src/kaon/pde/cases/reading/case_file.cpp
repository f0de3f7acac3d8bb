// What the keys of a case file mean.

#include <filesystem>

#include "kaon/core/text/text.hpp"
#include "kaon/pde/cases/reading/case_values.hpp"
#include "kaon/pde/time/time_options.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr std::string_view equation_names[] = {"diffusion", "elasticity", "advection", "euler"};
constexpr std::string_view discretisation_names[] = {"fd", "fem", "dg"};
constexpr std::string_view solver_names[] = {"newton", "fas"};

void apply_change(TomlValue& root, const std::string& key, const std::string& text) {
  const std::size_t dot = key.find('.');
  const TomlValue changed{TomlValue::text, key.substr(dot + 1), root.origin + ", as changed: " + key, text};
  TomlValue* table = &root;
  if (dot != std::string::npos) {
    const std::string name = key.substr(0, dot);
    if (root.find(name) == nullptr) root.children.push_back({TomlValue::table, name, changed.origin});
    table = &*std::ranges::find(root.children, name, &TomlValue::key);
  }
  if (key == "grid" || key == "mesh") {
    std::erase_if(root.children, [](const TomlValue& value) { return value.key == "grid" || value.key == "mesh"; });
  }
  if (table->find(changed.key) != nullptr) {
    *std::ranges::find(table->children, changed.key, &TomlValue::key) = changed;
  } else if (table->key == "define") {
    fail("{} defines no {} to be set", root.origin, quote(changed.key));
  } else {
    table->children.push_back(changed);
  }
}

class CaseReader : CaseValues {
 public:
  /// Fills in the case.
  CaseReader(const TomlValue& root, const std::filesystem::path& mesh_folder, const MeshOpener& open_mesh,
             Case& problem)
      : CaseValues(root, problem), root_(root), case_(problem) {
    case_.name = root.origin;
    root.allow({"equation", "mesh",   "grid",           "size",         "origin", "periodic", "cracks",
                "curved",   "refine", "discretization", "order",        "solver", "rtol",     "max_iterations",
                "define",   "exact",  "initial",        "coefficients", "region", "boundary", "time"});
    case_.equation = choice<Equation>(required(root, "equation"), equation_names);
    read_method();
    read_domain(mesh_folder, open_mesh);
    read_materials();
    if (const TomlValue* exact = root.find("exact")) case_.exact = state(*exact);
    if (const TomlValue* initial = root.find("initial")) case_.initial = state(*initial);
    if (const TomlValue* tables = root.find("boundary")) {
      if (case_.periodic && case_.grid) tables->refuse("a periodic grid has no boundary");
      case_.boundaries = read_boundaries(*tables, *this, case_);
    }
    if (case_.is_flow() || root.find("time") != nullptr) read_time();
    if (case_.solver == NonlinearMethod::fas &&
        (!case_.is_steady() || case_.has_condition(BoundaryCondition::exchange)))
      forbid({"solver"}, "fas takes no time steps, and no robin or radiation; use newton");
  }

 private:
  static const TomlValue& required(const TomlValue& table, std::string_view key) {
    const TomlValue* value = table.find(key);
    if (value == nullptr) table.refuse(fmt::format("the key {} is missing", quote(key)));
    return *value;
  }

  void forbid(const std::vector<std::string_view>& keys, std::string_view reason) const {
    for (const std::string_view key : keys) {
      if (const TomlValue* value = root_.find(key)) value->refuse(reason);
    }
  }

  /// Finite differences take neither joined sides nor a tensor.
  bool needs_elements() const {
    const TomlValue* periodic = root_.find("periodic");
    const TomlValue* coefficients = root_.find("coefficients");
    const TomlValue* diffusivity = coefficients != nullptr ? coefficients->find("diffusivity") : nullptr;
    return (periodic != nullptr && truth(*periodic)) || (diffusivity != nullptr && diffusivity->children.size() > 1);
  }

  void read_method() {
    using enum Discretisation;
    const bool takes_differences = case_.equation == Equation::diffusion && root_.find("mesh") == nullptr;
    const Discretisation usual = case_.is_flow() ? dg : fem;
    case_.discretisation = takes_differences && !needs_elements() ? fd : usual;
    if (const TomlValue* value = root_.find("discretization")) {
      case_.discretisation = choice<Discretisation>(*value, discretisation_names);
      if (case_.discretisation != usual && !(takes_differences && case_.discretisation == fd)) {
        value->refuse(fmt::format("{} on a {} takes {}{}, not {}", name_of(case_.equation),
                                  root_.find("mesh") != nullptr ? "mesh" : "grid", takes_differences ? "fd or " : "",
                                  name_of(usual), name_of(case_.discretisation)));
      }
      if (case_.discretisation == fd && needs_elements())
        value->refuse("a periodic grid, or a tensor for the diffusivity, needs fem");
    }
    // Linear elements lock in bending, and in a solid that keeps its volume.
    case_.order = case_.discretisation == fem && case_.equation != Equation::elasticity ? 1 : 2;
    case_.states_order = root_.find("order") != nullptr;
    case_.may_refine = !case_.states_order && root_.find("refine") == nullptr;
    if (const TomlValue* value = root_.find("order")) {
      if (case_.discretisation == fd && value->word() != "2")
        value->refuse("finite differences have order 2; the discretization fem has 1 and 2");
      case_.order = static_cast<int>(whole_number(*value, 1, case_.discretisation == dg ? 4 : 2));
    }

    if (case_.is_flow()) return forbid({"solver", "rtol", "max_iterations"}, "explicit time steps solve no equations");
    if (case_.equation == Equation::elasticity) forbid({"time"}, "this equation is steady");
    if (root_.find("time") != nullptr) case_.relative_tolerance = TimeOptions().relative_tolerance;
    if (const TomlValue* value = root_.find("solver")) {
      case_.solver = choice<NonlinearMethod>(*value, solver_names);
      if (case_.solver == NonlinearMethod::fas && case_.discretisation != fd)
        value->refuse("fas needs finite differences on a grid");
    }
    if (const TomlValue* value = root_.find("rtol")) case_.relative_tolerance = number(*value, 0);
    if (const TomlValue* value = root_.find("max_iterations"))
      case_.max_iterations = whole_number(*value, 0, INT32_MAX);
  }

  void read_domain(const std::filesystem::path& mesh_folder, const MeshOpener& open_mesh) {
    if (const TomlValue* value = root_.find("refine")) case_.refine = static_cast<int>(whole_number(*value, 0, 30));
    if (const TomlValue* value = root_.find("periodic")) case_.periodic = truth(*value);
    if (const TomlValue* mesh = root_.find("mesh")) {
      forbid({"grid", "size", "origin"}, "this belongs to a grid, and the case has a mesh");
      if (const TomlValue* value = root_.find("cracks")) case_.allows_cracks = truth(*value);
      if (const TomlValue* value = root_.find("curved")) case_.straightens_cells = !truth(*value);
      case_.ignores_periodicity = root_.find("periodic") != nullptr && !case_.periodic;
      case_.dimension = open_mesh((mesh_folder / mesh->word()).string());
      return;
    }
    if (root_.find("grid") == nullptr) root_.refuse("the case needs a mesh or a grid");
    const TomlValue& grid = *root_.find("grid");
    std::string points = grid.kind == TomlValue::array ? "" : grid.word();
    for (const TomlValue& count : grid.children) points += (points.empty() ? "" : "x") + count.word();
    Box& box = case_.grid.emplace(grid.explain([&] { return parse_grid(points).refined(case_.refine); }));
    case_.dimension = box.dimension();
    if (case_.dimension == 1 && case_.discretisation != Discretisation::fd)
      grid.refuse(fmt::format("elements{} need two or three dimensions",
                              needs_elements() ? ", which a periodic grid or a tensor calls for," : ""));
    for (int axis = 0; axis < case_.dimension; ++axis) {
      if (const TomlValue* value = root_.find("size")) box.size[axis] = number(items(*value, case_.dimension)[axis], 0);
      if (const TomlValue* value = root_.find("origin"))
        box.origin[axis] = number(items(*value, case_.dimension)[axis], -HUGE_VAL);
    }
    forbid({"cracks", "curved"}, "this belongs to a mesh, and the case has a grid");
    forbid({"region"}, "a grid has no regions; use a formula such as if(x < 0.5, 1, 10)");
  }

  void read_diffusivity(const TomlValue& value, Material& material) const {
    material.tensor.clear();
    if (value.kind != TomlValue::array) {
      material.diffusivity = formula(value, true);
      return;
    }
    const auto is_row = [&](const TomlValue& row) { return std::ssize(row.children) == case_.dimension; };
    if (std::ssize(value.children) != case_.dimension || !std::ranges::all_of(value.children, is_row))
      value.refuse(fmt::format("this is one value, or a list of {0} rows with {0} values each", case_.dimension));
    for (const TomlValue& row : value.children)
      std::ranges::copy(formulas(row, case_.dimension), std::back_inserter(material.tensor));
    material.diffusivity = case_.dimension == 1 ? std::exchange(material.tensor, {})[0] : 0;
  }

  void read_material(const TomlValue& table, bool is_whole_domain, Material& material) {
    const std::vector<std::string_view> keys[] = {{"diffusivity", "reaction", "velocity", "source", "capacity"},
                                                  {"young", "poisson", "force", "plane"},
                                                  {"velocity"},
                                                  {"gamma"}};
    table.allow(keys[static_cast<int>(case_.equation)]);
    for (const TomlValue& value : table.entries()) {
      if (value.key == "diffusivity") read_diffusivity(value, material);
      if (value.key == "capacity") {
        if (root_.find("time") == nullptr)
          value.refuse("a case without time.end is steady, and has no capacity; add that key, or remove this one");
        material.capacity = formula(value);
        if (material.capacity.uses(Variable::t)) value.refuse("a capacity cannot change with t");
      }
      if (value.key == "source") material.source = {formula(value, true)};
      if (value.key == "velocity") material.velocity = formulas(value, case_.dimension);
      if (value.key == "young") material.young = formula(value);
      if (value.key == "poisson") material.poisson = formula(value);
      if (value.key == "force") material.source = formulas(value, case_.dimension);
      if (value.key == "reaction") {
        material.reaction = formula(value, true);
        if (!material.reaction.uses(Variable::u) && material.reaction.constant() != 0)
          value.refuse("a reaction is a whole term in u, such as 2*u");
      }
      if (value.key != "gamma" && value.key != "plane") continue;
      if (!is_whole_domain) value.refuse("this holds for the whole domain, and belongs under [coefficients]");
      if (value.key == "gamma") {
        case_.gamma = number(value, 1);
      } else {
        if (case_.dimension != 2) value.refuse("this needs two dimensions");
        case_.is_plane_stress = choice<int>(value, std::array<std::string_view, 2>{"strain", "stress"}) == 1;
      }
    }
  }

  void read_materials() {
    Material whole;
    whole.velocity.assign(case_.dimension, case_.equation == Equation::advection ? NAN : 0);
    whole.source.resize(case_.components());
    if (const TomlValue* table = root_.find("coefficients")) read_material(*table, true, whole);
    case_.materials = {whole};
    const TomlValue* regions = root_.find("region");
    if (regions == nullptr) return;
    if (case_.is_flow()) regions->refuse("only diffusion and elasticity have coefficients by region");
    for (const TomlValue& table : regions->entries()) {
      whole.region = table.key;
      read_material(table, false, case_.materials.emplace_back(whole));
    }
  }

  void read_time() {
    const TomlValue& table = required(root_, "time");
    table.allow({"end", "step", "cfl", "steps", "tolerance", "max_step", "frames"});
    if (!case_.is_flow() && table.find("end") == nullptr)
      table.refuse("the key 'end' is missing, and without it the equation is steady");
    case_.end_time = number(required(table, "end"), 0);
    if (const TomlValue* value = table.find("step")) case_.time_step = number(*value, 0);
    if (const TomlValue* value = table.find("steps")) case_.steps = whole_number(*value, 1, INT32_MAX);
    if (const TomlValue* value = table.find("frames")) case_.frames = static_cast<int>(whole_number(*value, 1, 9999));
    case_.states_frames = table.find("frames") != nullptr;
    if (const TomlValue* value = table.find("cfl")) {
      if (!case_.is_flow()) value->refuse("diffusion takes implicit steps, which a tolerance chooses");
      if (case_.time_step > 0) value->refuse("give a step or a CFL number, not both");
      case_.cfl = number(*value, 0);
    }
    for (const TomlValue* value : {table.find("tolerance"), table.find("max_step")}) {
      if (value == nullptr) continue;
      if (case_.is_flow()) value->refuse("a flow takes explicit steps, which the CFL number chooses");
      if (case_.time_step > 0) value->refuse("this is for the error control, and the case has a fixed step");
      (value->key == "tolerance" ? case_.time_tolerance : case_.max_step) = number(*value, 0);
    }
    if (case_.initial.empty()) case_.initial = case_.exact;
    if (case_.initial.empty() && case_.is_flow()) required(root_, "initial");
  }

  const TomlValue& root_;
  Case& case_;
};

}  // namespace

std::string_view name_of(Equation equation) { return equation_names[static_cast<int>(equation)]; }
std::string_view name_of(Discretisation discretisation) {
  return discretisation_names[static_cast<int>(discretisation)];
}
std::string_view name_of(NonlinearMethod method) { return solver_names[static_cast<int>(method)]; }

Case parse_case(std::string_view text, const std::string& path, const CaseChanges& changes,
                const MeshOpener& open_mesh) {
  TomlValue root = read_toml(text, path);
  std::filesystem::path mesh_folder = std::filesystem::path(path).parent_path();
  for (const auto& [key, value] : changes) {
    apply_change(root, key, value);
    if (key == "mesh") mesh_folder.clear();
  }
  Case problem;
  const CaseReader reader(root, mesh_folder, open_mesh, problem);
  return problem;
}

}  // namespace kaon
