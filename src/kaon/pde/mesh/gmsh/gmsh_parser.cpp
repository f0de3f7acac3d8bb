#include "kaon/pde/mesh/gmsh/gmsh_parser.hpp"

#include <algorithm>

#include "kaon/pde/mesh/gmsh/gmsh_values.hpp"

namespace kaon::detail {
namespace {

using Int = std::int32_t;
using Size = std::int64_t;

std::string name_of_type(std::int64_t type) {
  static const std::map<std::int64_t, std::string_view> names{{3, "quadrangle"},
                                                              {5, "hexahedron"},
                                                              {6, "prism"},
                                                              {7, "pyramid"},
                                                              {10, "second-order quadrangle"},
                                                              {12, "second-order hexahedron"},
                                                              {13, "second-order prism"},
                                                              {16, "second-order quadrangle"},
                                                              {17, "second-order hexahedron"},
                                                              {21, "third-order triangle"},
                                                              {26, "third-order line"},
                                                              {29, "third-order tetrahedron"}};
  return names.contains(type) ? fmt::format("{} ({})", type, names.at(type)) : std::to_string(type);
}

/// In place of a node's number of parameters: its record says which entity it lies on.
constexpr std::int64_t own_entity = -1;

auto sorted_nodes(GmshItem element) {
  std::ranges::sort(element.nodes);
  return element.nodes;
}

class GmshParser {
 public:
  GmshParser(InputFile& file, const std::function<void(const GmshItem&, double)>& take) : values_(file), take_(take) {}

  GmshSummary parse() {
    while (values_.next_line()) {
      const std::string section = lower_case(values_.words().peek());
      if (section == "$meshformat") {
        read_format();
      } else if (version_ == 0 && section != "$comments") {
        values_.fail("this is no Gmsh mesh, which starts with $MeshFormat");
      } else if (!section.starts_with('$')) {
        values_.fail("{} stands outside any section", quote(values_.words().peek()));
      } else if (!read_section(section)) {
        skip_to("$end" + section.substr(1));
        continue;
      }
      values_.expect_binary(false);
      const std::string_view mark = values_.text("the end of a section").word("");
      if (lower_case(mark) != "$end" + section.substr(1)) {
        values_.fail("{} should end here, not go on with {}; is its count wrong?", quote(section), quote(mark));
      }
    }
    if (version_ == 0) values_.fail_at_end("$MeshFormat");
    summary_.entities = static_cast<int>(entity_numbers_.size());
    return std::move(summary_);
  }

 private:
  void skip_to(const std::string& mark) {
    while (lower_case(values_.words().peek()) != mark) {
      if (!values_.next_line()) values_.fail_at_end(quote(mark));
    }
  }

  void read_format() {
    values_.words().word("");
    const double version = values_.real("the format's version");
    version_ = version >= 2 && version <= 2.2 ? 2 : version == 4.1 || version == 4.2 ? 4 : 0;
    lists_embedded_entities_ = version == 4.2;
    if (version_ == 0)
      values_.fail("MSH version {} is not supported; save the mesh as version 4.2, 4.1 or 2.2", version);
    is_binary_ = values_.integer<Int>("the file type") != 0;
    const std::int64_t bytes = values_.integer<Int>("the data size");
    values_.expect_binary(is_binary_);
    if (is_binary_ && (bytes != 8 || values_.integer<Int>("the byte order") != 1)) {
      values_.fail("this binary mesh comes from another kind of machine; save it as text");
    }
  }

  /// False for a section whose rest does not change the problem, such as the results in $NodeData.
  bool read_section(const std::string& section) {
    values_.words().word("");
    if (section == "$partitionedentities" || section == "$ghostelements")
      values_.fail("the mesh is partitioned; save it whole");
    if (section == "$periodic") return read_periodicity(), true;
    if (section == "$physicalnames") return read_names(), true;
    const bool is_parametric = version_ == 2 && section == "$parametricnodes";
    if (section != "$entities" && section != "$nodes" && section != "$elements" && !is_parametric) return false;
    if (section == "$entities" && !entity_numbers_.empty())
      values_.fail("$Entities, which gives the elements their groups, must come before $Elements");
    const std::int64_t count = version_ == 2 ? values_.count<Int>("the section's count") : 0;
    values_.expect_binary(is_binary_);
    if (section == "$entities") {
      read_entities();
    } else if (version_ == 4) {
      read_blocks(section == "$nodes");
    } else if (section == "$elements") {
      read_listed_elements(count);
    } else {
      for (std::int64_t node = 0; node < count; ++node)
        read_node(values_.count<Int>("a node's number"), is_parametric ? own_entity : 0, node, count);
    }
    return true;
  }

  /// Version 2.2 has this section as text in any file.
  void read_periodicity() {
    values_.expect_binary(is_binary_ && version_ == 4);
    for (std::int64_t links = values_.count<Size>("the number of periodic links"); links > 0; --links) {
      summary_.is_periodic = true;
      values_.count<Int>("an entity's dimension");
      for (int side = 0; side < 2; ++side) values_.integer<Int>("an entity's number");
      skip_periodic_map();
      for (std::int64_t left = values_.count<Size>("a number of periodic nodes"); left > 0; --left) {
        for (GlobalIndex& node : summary_.periodic_pairs.emplace_back()) node = values_.count<Size>("a node's number");
        values_.end_record();
      }
    }
  }

  /// The nodes' places say the same as this matrix, which a file may leave out.
  void skip_periodic_map() {
    std::int64_t entries = 0;
    if (version_ == 4) {
      entries = values_.count<Size>("the size of a periodic map");
    } else if (Tokenizer& words = values_.text("a number of periodic nodes"); lower_case(words.peek()) == "affine") {
      words.word("");
      entries = 16;
    }
    for (; entries > 0; --entries) values_.real("an entry of a periodic map");
  }

  /// A minus sign only says that the group holds its elements the other way round.
  GlobalIndex read_group() { return std::abs(Size{static_cast<Int>(values_.integer<Int>("a group's number"))}); }

  void read_names() {
    for (std::int64_t left = values_.count<Int>("the number of names"); left > 0; --left) {
      const auto dimension = static_cast<int>(values_.count<Int>("a group's dimension"));
      const GlobalIndex tag = read_group();
      const std::string_view line = values_.line();
      const std::string_view name = line.substr(values_.words().word("a group's name").data() - line.data());
      summary_.names[{dimension, tag}] = trimmed(trimmed(name, " \t\r\n"), "\"");
      while (values_.words().has_word()) values_.words().word("");
    }
  }

  void read_entities() {
    std::array<std::int64_t, 4> counts{};
    for (std::int64_t& count : counts) count = values_.count<Size>("a number of entities");
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::int64_t entity = 0; entity < counts[dimension]; ++entity) {
        const GlobalIndex tag = values_.integer<Int>("an entity's number");
        for (int bound = 0; bound < (dimension == 0 ? 3 : 6); ++bound) values_.real("an entity's bound");
        std::set<GroupSets::Group> groups;
        for (std::int64_t left = values_.count<Size>("a number of groups"); left > 0; --left) {
          groups.emplace(dimension, read_group());
        }
        groups_of_entities_[{dimension, tag}] = summary_.groups.number_of(groups);
        if (dimension > 0) skip_related_entities();
      }
    }
  }

  /// Those that bound an entity, and those that are embedded in it. The elements' nodes say the same.
  void skip_related_entities() {
    for (std::int64_t left = values_.count<Size>("a number of entities"); left > 0; --left)
      values_.integer<Int>("an entity's number");
    if (!lists_embedded_entities_) return;
    for (std::int64_t left = values_.count<Size>("a number of embedded entities"); left > 0; --left) {
      values_.count<Int>("an entity's dimension");
      values_.integer<Int>("an entity's number");
    }
  }

  void read_node(GlobalIndex tag, std::int64_t parameters, std::int64_t before, std::int64_t all) {
    GmshItem node{.tag = tag};
    for (double& coordinate : node.position) coordinate = values_.real("a coordinate");
    if (parameters == own_entity) {
      const std::int64_t dimension = values_.count<Int>("an entity's dimension");
      values_.integer<Int>("an entity's number");
      // Only curves and surfaces have parameters in this version.
      parameters = dimension < 3 ? dimension : 0;
    }
    for (; parameters > 0; --parameters) values_.real("a parametric coordinate");
    values_.end_record();
    take_(node, static_cast<double>(before) / static_cast<double>(all));
  }

  /// Points have dimension 0.
  GmshItem element_of_type(std::int64_t type, GlobalIndex tag) const {
    constexpr std::int64_t types[2][4] = {{15, 1, 2, 4}, {15, 8, 9, 11}};
    for (int entry = 0; entry < 8; ++entry) {
      if (types[entry / 4][entry % 4] == type) return {.dimension = entry % 4, .order = 1 + entry / 4, .tag = tag};
    }
    values_.fail("element {} has the unsupported type {}; only triangles and tetrahedra of order 1 or 2 are supported",
                 tag, name_of_type(type));
  }

  template <class Stored>
  GmshItem read_element(GlobalIndex tag, std::int64_t type, GlobalIndex entity) {
    GmshItem element = element_of_type(type, tag);
    element.entity = entity_numbers_.try_emplace({element.dimension, entity}, entity_numbers_.size()).first->second;
    for (int node = 0; node < element.node_count(); ++node)
      element.nodes[node] = values_.count<Stored>("a node's number");
    values_.end_record();
    return element;
  }

  void read_listed_elements(std::int64_t count) {
    GmshItem held{.dimension = 0};
    std::int64_t type = 0;
    std::int64_t tags = 0;
    for (std::int64_t index = 0, left_in_run = 0; index < count; ++index, --left_in_run) {
      if (is_binary_ && left_in_run <= 0) {
        type = values_.integer<Int>("an element type");
        left_in_run = values_.count<Int>("a number of elements");
        tags = values_.count<Int>("a number of tags");
      }
      const GlobalIndex tag = values_.integer<Int>("an element's number");
      if (!is_binary_) {
        type = values_.integer<Int>("an element type");
        tags = values_.count<Int>("a number of tags");
      }
      std::array<GlobalIndex, 3> group_and_entity{};
      for (std::int64_t at = 0; at < tags; ++at)
        group_and_entity[std::min<Size>(at, 2)] = at == 0 ? read_group() : values_.integer<Int>("a tag");
      GmshItem element = read_element<Int>(tag, type, group_and_entity[1]);
      if (group_and_entity[0] != 0)
        element.groups = summary_.groups.number_of({{element.dimension, group_and_entity[0]}});
      // This version repeats an element for each of its groups, and reverses it for a group that lists its entity
      // with a minus sign.
      if (element.dimension == held.dimension &&
          (element.nodes == held.nodes ||
           (element.groups != held.groups && sorted_nodes(element) == sorted_nodes(held)))) {
        held.groups = summary_.groups.unite(held.groups, element.groups);
        continue;
      }
      if (held.dimension > 0) take_(held, static_cast<double>(index) / static_cast<double>(count));
      held = element;
    }
    if (held.dimension > 0) take_(held, 1);
  }

  void read_blocks(bool of_nodes) {
    const std::int64_t blocks = values_.count<Size>("the number of blocks");
    const std::int64_t all = values_.count<Size>("the section's count");
    values_.integer<Size>("the lowest number");
    values_.integer<Size>("the highest number");
    std::int64_t done = 0;
    for (std::int64_t block = 0; block < blocks; ++block) {
      const auto dimension = static_cast<int>(values_.count<Int>("a block's dimension"));
      const GlobalIndex entity = values_.integer<Int>("a block's entity");
      const std::int64_t kind = values_.integer<Int>("a block's type");
      const std::int64_t count = values_.count<Size>("a block's count");
      if (count > all - done) values_.fail("the blocks hold more than the {} items of their section", all);
      std::vector<GlobalIndex> tags;
      while (of_nodes && std::ssize(tags) < count) tags.push_back(values_.count<Size>("a node's number"));
      for (const GlobalIndex tag : tags) read_node(tag, kind != 0 ? dimension : 0, done++, all);
      for (std::int64_t index = 0; !of_nodes && index < count; ++index, ++done) {
        GmshItem element = read_element<Size>(values_.integer<Size>("an element's number"), kind, entity);
        element.groups = groups_of_entities_[{dimension, entity}];
        if (element.dimension > 0) take_(element, static_cast<double>(done) / static_cast<double>(all));
      }
    }
    if (done != all) values_.fail("the blocks hold {} items, but their section counts {}", done, all);
  }

  GmshValues values_;
  const std::function<void(const GmshItem&, double)>& take_;
  int version_ = 0;
  bool is_binary_ = false;
  bool lists_embedded_entities_ = false;
  std::map<GroupSets::Group, int> groups_of_entities_;
  std::map<GroupSets::Group, int> entity_numbers_;
  GmshSummary summary_;
};

}  // namespace

int GroupSets::number_of(const std::set<Group>& groups) {
  const auto [place, is_new] = numbers_.try_emplace(groups, sets_.size());
  if (is_new) sets_.push_back(groups);
  return place->second;
}

int GroupSets::unite(int first, int second) {
  std::set<Group> both = sets_[first];
  both.insert(sets_[second].begin(), sets_[second].end());
  return number_of(both);
}

GmshSummary parse_gmsh(InputFile& file, const std::function<void(const GmshItem&, double)>& take) {
  return GmshParser(file, take).parse();
}

}  // namespace kaon::detail
