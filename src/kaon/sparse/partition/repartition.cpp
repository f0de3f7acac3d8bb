#include "kaon/sparse/partition/repartition.hpp"

#include <cmath>
#include <numeric>

#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/host_rows.hpp"
#include "kaon/sparse/partition/graph_partition.hpp"

namespace kaon::detail {
namespace {

/// A rank has the blocks that end among its rows.
IndexRange blocks_of(const Partition& rows, int block_size) {
  return {rows.owned().begin / block_size, rows.owned().end / block_size};
}

bool has_large_halo(const Communicator& ranks, const Matrix& matrix) {
  const double share = static_cast<double>(matrix.rows()) / ranks.size();
  // What a cube of that many points shares with its neighbours; with few ranks, most faces have none.
  const double surface = std::min(6.0, ranks.size() - 1.0) * std::pow(share, 2.0 / 3);
  const double ghosts = static_cast<double>(halo_size(ranks, matrix)) / ranks.size();
  return share >= 100 && ghosts > 0.15 * share && ghosts > std::min(2 * surface, 0.5 * share);
}

LocalGraph graph_of_blocks(Context& context, const Matrix& matrix, int block_size) {
  const Partition& rows = matrix.row_partition();
  const IndexRange blocks = blocks_of(rows, block_size);
  std::vector<GlobalIndex> block_of_row(rows.local_size());
  for (LocalIndex row = 0; row < rows.local_size(); ++row) block_of_row[row] = (rows.owned().begin + row) / block_size;
  const Matrix spread = selection_matrix(
      context, rows, Partition::with_directory(context.communicator(), blocks.size()), std::move(block_of_row));
  const Matrix outgoing =
      block_size == 1 ? matrix : triple_product(context, transpose(context, spread), matrix, spread);
  const Matrix incoming = transpose(context, outgoing);
  const HostMatrixView directions[] = {{context, outgoing}, {context, incoming}};
  LocalGraph graph;
  std::vector<GlobalIndex>& found = graph.neighbours;
  for (LocalIndex block = 0; block < blocks.size(); ++block) {
    for (const HostMatrixView& links : directions) {
      for (LocalIndex entry = links.offsets(block); entry < links.offsets(block + 1); ++entry) {
        if (links.global_column(entry) != blocks.begin + block) found.push_back(links.global_column(entry));
      }
    }
    std::sort(found.begin() + graph.offsets.back(), found.end());
    found.erase(std::unique(found.begin() + graph.offsets.back(), found.end()), found.end());
    graph.offsets.push_back(static_cast<LocalIndex>(found.size()));
    graph.weights.push_back(1 + (directions[0].offsets(block + 1) - directions[0].offsets(block)) / 4);
  }
  return graph;
}

}  // namespace

GlobalIndex halo_size(const Communicator& ranks, const Matrix& matrix) {
  return ranks.sum<GlobalIndex>(matrix.halo()->ghost_count());
}

std::optional<std::vector<GlobalIndex>> whole_blocks(const Communicator& ranks, const Partition& rows, int block_size) {
  if (block_size == 1 || !ranks.any(rows.local_size() % block_size != 0)) return std::nullopt;
  const IndexRange blocks = blocks_of(rows, block_size);
  std::vector<GlobalIndex> sources(blocks.size() * block_size);
  std::iota(sources.begin(), sources.end(), blocks.begin * block_size);
  return sources;
}

std::optional<std::vector<GlobalIndex>> partitioned_rows(Context& context, const Matrix& matrix, int block_size) {
  const Communicator& ranks = context.communicator();
  if (!has_graph_partitioner() || !has_large_halo(ranks, matrix)) return std::nullopt;
  const auto owners = partition_graph(ranks, graph_of_blocks(context, matrix, block_size));
  if (!owners) return std::nullopt;
  std::map<int, std::vector<GlobalIndex>> moves;
  GlobalIndex row = blocks_of(matrix.row_partition(), block_size).begin * block_size;
  for (const int owner : *owners) {
    for (int member = 0; member < block_size; ++member) moves[owner].push_back(row++);
  }
  std::vector<GlobalIndex> sources;
  for (const auto& [sender, rows] : ranks.exchange(std::move(moves)))
    sources.insert(sources.end(), rows.begin(), rows.end());
  return sources;
}

}  // namespace kaon::detail
