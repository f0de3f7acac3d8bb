#include "kaon/pde/mesh/adjacency.hpp"

#include "kaon/core/launch/buckets.hpp"
#include "kaon/pde/mesh/cell_map.hpp"
#include "kaon/pde/mesh/nodes.hpp"

namespace kaon::detail {
namespace {

constexpr const char* adjacency_label = "kaon::mesh::adjacency";

/// A face as one cell has it. It is sorted into the bucket of its first vertex, and there by its other two.
struct FaceRecord {
  LocalIndex second;
  LocalIndex third;
  LocalIndex face;

  KAON_INLINE bool operator<(const FaceRecord& other) const {
    return second != other.second ? second < other.second : third < other.third;
  }
};

struct FaceReader {
  explicit FaceReader(const Mesh& cells) : mesh(cells), vertices(cells.distinct_vertices().of_cells.data()) {}

  MeshPointers mesh;
  const LocalIndex* vertices;

  /// An edge repeats its last vertex.
  KAON_INLINE LocalIndex vertex(LocalIndex face, int index) const {
    const int opposite = face % mesh.corners;
    if (index > mesh.corners - 2) --index;
    return vertices[face - opposite + index + (index >= opposite ? 1 : 0)];
  }
  /// Which side of the face its cell lies on.
  KAON_INLINE bool side(LocalIndex face) const {
    const LocalIndex cell = face / mesh.corners;
    return (AnyCellMap(mesh, &cell).determinant > 0) == (face % mesh.corners % 2 == 0);
  }
};

/// A face that no other cell of this rank has.
struct OpenFace {
  LocalIndex face;
  LocalIndex vertices[3];
  bool side;
};

std::vector<OpenFace> describe_open_faces(Context& context, const FaceReader& reader,
                                          const DeviceView<LocalIndex>& across) {
  const auto faces = select_items(
      context, {adjacency_label}, static_cast<LocalIndex>(across.size()),
      KOKKOS_LAMBDA(LocalIndex face) { return across(face) == Adjacency::exterior; });
  const auto open = allocate<DeviceView<OpenFace>>(adjacency_label, faces.size());
  for_each(
      context, {adjacency_label}, static_cast<LocalIndex>(faces.size()), KOKKOS_LAMBDA(LocalIndex at) {
        open(at).face = faces(at);
        open(at).side = reader.side(faces(at));
        for (int index = 0; index < 3; ++index) open(at).vertices[index] = reader.vertex(faces(at), index);
      });
  return download(context, open);
}

struct FaceMessage {
  MeetingKey key;
  GlobalIndex face;
  bool side;
};

struct FaceMatch {
  GlobalIndex face = -1;
  bool overlaps = false;
};

std::vector<FaceMatch> match_between_ranks(Context& context, const Mesh& mesh, GlobalIndex first_face,
                                           const std::vector<OpenFace>& open) {
  std::vector<FaceMessage> messages;
  for (const OpenFace& face : open) {
    FaceMessage& message = messages.emplace_back(FaceMessage{{}, first_face + face.face, face.side});
    for (int index = 0; index < 3; ++index)
      message.key[index] = global_number(*mesh.distinct_vertices().halo, face.vertices[index]);
  }
  return meet_by_key<FaceMatch>(context.communicator(), messages,
                                [](std::span<const FaceMessage> group, std::span<FaceMatch> matches) {
                                  for (std::size_t at = 0; at < group.size() && group.size() > 1; ++at) {
                                    const FaceMessage& other = group[(at + 1) % group.size()];
                                    matches[at] = {other.face, other.side == group[at].side};
                                  }
                                });
}

/// Pairs the faces within this rank, and returns a cell that overlaps another, or -1.
LocalIndex match_within_rank(Context& context, const Mesh& mesh, const DeviceView<LocalIndex>& across) {
  const FaceReader reader(mesh);
  const LocalIndex vertices = mesh.distinct_vertices().size();
  const auto sorted = sort_into_buckets<FaceRecord>(
      context, "kaon::mesh::sort_faces", vertices, static_cast<LocalIndex>(across.size()),
      KOKKOS_LAMBDA(LocalIndex face) { return reader.vertex(face, 0); },
      KOKKOS_LAMBDA(LocalIndex face) {
        return FaceRecord{reader.vertex(face, 1), reader.vertex(face, 2), face};
      });
  const LocalIndex* offsets = sorted.offsets.data();
  const FaceRecord* records = sorted.records.data();
  const auto pair_up = KOKKOS_LAMBDA(LocalIndex vertex, LocalIndex & overlapping) {
    for (LocalIndex first = offsets[vertex], end = first; first < offsets[vertex + 1]; first = end) {
      while (end < offsets[vertex + 1] && !(records[first] < records[end])) ++end;
      for (LocalIndex at = first; at < end; ++at) {
        const LocalIndex face = records[at].face;
        const LocalIndex other = records[at + 1 < end ? at + 1 : first].face;
        across(face) = other == face ? Adjacency::exterior : other;
        const bool is_checked = other != face && (at == first || end - first > 2);
        if (!is_checked || reader.side(face) != reader.side(other)) continue;
        const LocalIndex cell = (face > other ? face : other) / reader.mesh.corners;
        if (cell > overlapping) overlapping = cell;
      }
    }
  };
  return std::max(-1, reduce_each<Kokkos::Max<LocalIndex>>(context, {adjacency_label}, vertices, pair_up));
}

void record_matches(Context& context, const DeviceView<LocalIndex>& across, const std::vector<LocalIndex>& pairs) {
  const auto list = upload(context, adjacency_label, pairs);
  for_each(
      context, {adjacency_label}, static_cast<LocalIndex>(pairs.size() / 2),
      KOKKOS_LAMBDA(LocalIndex at) { across(list(2 * at)) = list(2 * at + 1); });
}

}  // namespace

Adjacency::Adjacency(Context& context, const Mesh& mesh)
    : across(allocate<DeviceView<LocalIndex>>(adjacency_label, mesh.facet_labels.size())),
      cells(Partition::with_directory(context.communicator(), mesh.cells())),
      overlapping_cell(match_within_rank(context, mesh, across)) {
  if (context.communicator().size() == 1) return;
  const int corners = mesh.dimension + 1;
  const std::vector<OpenFace> open = describe_open_faces(context, FaceReader(mesh), across);
  const std::vector<FaceMatch> matches = match_between_ranks(context, mesh, cells.owned().begin * corners, open);
  std::vector<LocalIndex> pairs;
  for (std::size_t at = 0; at < open.size(); ++at) {
    const GlobalIndex other = matches[at].face;
    if (other < 0) continue;
    if (matches[at].overlaps) overlapping_cell = open[at].face / corners;
    pairs.push_back(open[at].face);
    pairs.push_back(static_cast<LocalIndex>(-2 - std::ssize(remote_faces)));
    remote_faces.push_back(other);
  }
  record_matches(context, across, pairs);
}

}  // namespace kaon::detail
