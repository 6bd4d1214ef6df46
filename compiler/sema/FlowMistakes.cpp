// Follows the paths that transactions can take through the blocks.
#include "gpssc/compiler/ir/FlowGraph.h"
#include "gpssc/compiler/sema/Mistakes.h"
#include "gpssc/compiler/syntax/Scanner.h"

#include <cmath>
#include <llvm/ADT/STLExtras.h>

namespace gpssc::sema {
namespace {

using ir::FlowEdge;

/// Each facility costs a walk over all the blocks, so a huge model has only its first ones checked.
constexpr size_t MostBlocksWalked = 20'000'000;

class FlowChecker {
public:
  explicit FlowChecker(Context &context)
      : context(context), model(context.module.info), graph(context.module) {
    for (uint32_t block = 1; block <= model.blockCount(); ++block)
      if (const std::vector<FlowEdge> listed = listedDestinations(block); !listed.empty())
        graph.edges[block].assign(listed.begin(), listed.end());
    reached = graph.reach({0});
    for (uint32_t block = 0; block < reached.size(); ++block)
      jumpsAnywhere |=
          reached[block] && std::ranges::count(graph.edges[block], ir::AnyBlock, &FlowEdge::to);
  }

  void check() {
    // With no GENERATE, the blocks are a fragment for another file to include.
    if (graph.edges[0].empty())
      return;
    checkReached();
    checkRunEnds();
    // The graph does not know that a block which is executed hands its transaction back.
    if (context.hasExecute)
      return;
    checkPathEnds();
    checkFacilities();
  }

private:
  const ast::Statement &statement(uint32_t block) const { return context.model.blocks[block - 1]; }

  /// Of a TRANSFER FN whose function gives nothing but labels. Empty for any other block.
  std::vector<FlowEdge> listedDestinations(uint32_t block) const {
    const ast::Statement &transfer = statement(block);
    if (transfer.verb != Verb::Transfer || !transfer['A'].isWord("FN") || transfer['C'] ||
        transfer['B'].kind != Expression::Name || context.givesCommands || context.hasExecute)
      return {};
    std::vector<FlowEdge> edges;
    for (const ast::Statement &function : context.model.commands) {
      if (function.verb != Verb::Function || function.label.text != transfer['B'].text)
        continue;
      for (const ast::Point &point : function.points) {
        if (function['B'].text.starts_with('C') || point.y.kind != Expression::Name ||
            !context.symbol(point.y.text).block)
          return {};
        if (const FlowEdge edge{context.symbol(point.y.text).block, false};
            !llvm::is_contained(edges, edge))
          edges.push_back(edge);
      }
    }
    return edges;
  }

  bool followsStart(uint32_t block) const {
    const SourceLocation at = statement(block).location;
    return !model.starts.empty() && model.starts[0].location.file == at.file &&
           model.starts[0].location < at;
  }

  std::string_view written(const Expression &operand) const {
    const SourceLocation at = operand.location;
    const std::string_view line = model.files[at.file].lines[at.line - 1];
    const std::string_view rest = line.substr(std::min<size_t>(at.column - 1, line.size()));
    return rest.substr(0, findOutside(rest, ", \t;"));
  }

  /// The INITIAL command that does what the block would, if there is one.
  std::string asCommand(const ast::Statement &block) const {
    const auto text = [&](char letter) -> std::string {
      const Expression &operand = block[letter];
      if (operand.kind == Expression::Operation)
        return "value";
      return operand.kind == Expression::Name ? operand.text : std::string(written(operand));
    };
    const auto entity = [&](std::string_view family) {
      return fmt::format("{}{}{}", family, block['A'].kind == Expression::Number ? "" : "$",
                         text('A'));
    };
    if (block.sign)
      return "";
    switch (block.verb) {
    case Verb::Savevalue: return fmt::format("INITIAL {},{}", entity("X"), text('B'));
    case Verb::Msavevalue:
      return fmt::format("INITIAL {}({},{}),{}", entity("MX"), text('B'), text('C'), text('D'));
    case Verb::Logic: return block.operatorWord.text == "S" ? "INITIAL " + entity("LS") : "";
    default: return "";
    }
  }

  void checkReached() {
    std::vector<uint32_t> starts{0};
    bool isInModel = false;
    for (uint32_t block = 1; jumpsAnywhere && block <= model.blockCount(); ++block) {
      isInModel |= statement(block).verb == Verb::Generate || statement(block).label;
      if (statement(block).label || (isInModel && !followsStart(block)))
        starts.push_back(block);
    }
    reached = graph.reach(starts);

    bool hasSeenGenerate = false;
    for (uint32_t block = 1, end = 0; block <= model.blockCount(); ++block) {
      const ast::Statement &first = statement(block);
      hasSeenGenerate |= first.verb == Verb::Generate;
      if (reached[block])
        continue;
      const bool isAmongCommands = !first.label && (followsStart(block) || !hasSeenGenerate);
      if (const std::string command = isAmongCommands ? asCommand(first) : ""; !command.empty()) {
        context.report(first.location, diag::BlockAsCommand, info(first.verb).spelling, command);
      } else if (block >= end) {
        for (end = block + 1; end <= model.blockCount() && !reached[end];)
          ++end;
        reportUnreachable(block, end - block - 1, hasSeenGenerate);
      }
    }
  }

  void reportUnreachable(uint32_t block, uint32_t others, bool hasSeenGenerate) {
    const ast::Statement &first = statement(block);
    // Many close every path with a TERMINATE, needed or not, and keep spare exits.
    if (std::ranges::all_of(std::span(&first, others + 1),
                            [](const ast::Statement &s) { return s.verb == Verb::Terminate; }))
      return;
    std::string cause = "it comes before the first GENERATE, and has no label";
    if (first.label)
      cause = fmt::format("no block that is reached sends one to {}", first.label.text);
    else if (hasSeenGenerate)
      cause =
          fmt::format("the {} on line {} lets none go on, and this block has no label",
                      info(statement(block - 1).verb).spelling, statement(block - 1).location.line);
    context.report(first.location, diag::UnreachableBlock,
                   others > 1 ? fmt::format(" or the {} after it", others)
                   : others   ? " or the next"
                              : "",
                   cause);
  }

  void checkPathEnds() {
    for (uint32_t block = 1; block <= model.blockCount(); ++block) {
      const bool isLast = block == model.blockCount();
      if (!reached[block] || (!isLast && statement(block + 1).verb != Verb::Generate) ||
          !llvm::is_contained(graph.edges[block], FlowEdge{block + 1, false}))
        continue;
      // A test or a loop may be written so that it never lets anyone through.
      if (chooses(block))
        continue;
      context.report(
          statement(block).location, diag::FallsIntoGenerate,
          isLast ? "past the last block"
                 : fmt::format("into the GENERATE on line {}", statement(block + 1).location.line));
    }
  }

  void checkRunEnds() {
    bool counts = false;
    for (uint32_t block = 1; block <= model.blockCount(); ++block) {
      if (statement(block).verb != Verb::Terminate)
        continue;
      const Expression &count = statement(block)['A'];
      if (!count || (count.kind == Expression::Number && count.number < 1))
        continue;
      if (reached[block])
        return checkSupply();
      counts = true;
    }
    if (!model.starts.empty() && !ir::calls(context.module, Builtin::Exit))
      context.report(model.starts.front().location, diag::NothingCounts,
                     counts ? "that can be reached " : "");
  }

  /// What the operand is written as; infinite if that shows only in the run.
  static double mostOf(const Expression &operand) {
    return !operand ? 0 : operand.kind == Expression::Number ? operand.number : HUGE_VAL;
  }

  /// Compares the first START's count with what the GENERATE blocks' limits allow.
  void checkSupply() {
    const auto start =
        std::ranges::find(context.model.commands, Verb::Start, &ast::Statement::verb);
    if (start == context.model.commands.end() || (*start)['A'].kind != Expression::Number ||
        context.givesCommands || ir::calls(context.module, Builtin::Exit))
      return;
    double supply = 0;
    std::vector<uint32_t> endless;
    for (const FlowEdge edge : graph.edges[0]) {
      if (edge.to == ir::AnyBlock || edge.to > model.blockCount())
        return;
      const double limit =
          statement(edge.to).verb == Verb::Generate ? mostOf(statement(edge.to)['D']) : 0;
      if (limit >= 1 && limit < HUGE_VAL)
        supply += limit;
      else
        endless.push_back(edge.to);
    }
    // Where blocks send others on, the paths do not tell whose transactions arrive.
    bool mixes = jumpsAnywhere || context.hasExecute;
    double step = 0;
    const std::vector<bool> isFed = graph.reach(endless);
    for (uint32_t block = 1; block <= model.blockCount(); ++block) {
      const ast::Statement &each = statement(block);
      mixes |= std::ranges::count(graph.edges[block], true, &FlowEdge::sendsOthers) > 0;
      const double count = each.verb == Verb::Terminate ? mostOf(each['A']) : 0;
      if (each.verb == Verb::Split || (count > 0 && isFed[block]))
        return;
      step = std::max(step, count);
    }
    if ((!mixes || endless.empty()) && supply * step < std::floor((*start)['A'].number))
      context.report(start->location, diag::TooFewToCount, supply * step);
  }

  void checkFacilities() {
    std::map<std::pair<int64_t, NameId>, std::vector<Use>> takings;
    std::vector<Use> releases;
    for (const Use &use : findUses(context)) {
      if (use.kind == EntityKind::Facility && use.takesFacility() && reached[use.block])
        takings[use.identity()].push_back(use);
      else if (use.op == Op::Release)
        releases.push_back(use);
    }
    size_t walked = 0;
    for (const auto &[identity, uses] : takings)
      if ((walked += model.blockCount()) < MostBlocksWalked)
        checkFacility(uses, releases);
  }

  /// A test that transactions reach both with the facility and without it may be there to tell them
  /// apart, so no path is followed through one.
  void checkFacility(std::span<const Use> takings, std::span<const Use> releases) {
    std::vector<bool> takes(graph.edges.size()), gives(graph.edges.size());
    std::vector<uint32_t> withoutIt{0};
    for (const Use &taking : takings)
      takes[taking.block] = true;
    for (const Use &release : releases) {
      if (release.mayMeet(takings[0])) {
        gives[release.block] = true;
        withoutIt.push_back(release.block);
      }
    }
    // Another warning is for a facility that is never released.
    if (withoutIt.size() == 1)
      return;
    for (uint32_t block = 1; block <= model.blockCount(); ++block)
      for (const FlowEdge edge : graph.edges[block])
        if (edge.sendsOthers && edge.to != ir::AnyBlock)
          withoutIt.push_back(edge.to);
    const std::vector<bool> mayLackIt =
        graph.reach(withoutIt, [&](uint32_t from, FlowEdge) { return !takes[from]; });

    std::vector<uint32_t> cameFrom(graph.edges.size()), starts;
    for (const Use &taking : takings)
      starts.push_back(taking.block);
    const std::vector<bool> owns = graph.reach(starts, [&](uint32_t from, FlowEdge edge) {
      const bool follows =
          !edge.sendsOthers && !gives[from] &&
          !(chooses(from) && !drawsLots(from) && (mayLackIt[from] || jumpsAnywhere));
      if (follows && !cameFrom[edge.to])
        cameFrom[edge.to] = from;
      return follows;
    });
    for (uint32_t block = 1; block <= model.blockCount(); ++block)
      if (owns[block] && statement(block).verb == Verb::Terminate)
        return reportOwning(block, takings[0], takes, cameFrom);
  }

  bool chooses(uint32_t block) const {
    return std::ranges::count(graph.edges[block], false, &FlowEdge::sendsOthers) > 1;
  }

  /// A TRANSFER by a fixed chance sends any transaction either way.
  bool drawsLots(uint32_t block) const {
    const ast::Statement &transfer = statement(block);
    if (transfer.verb != Verb::Transfer || transfer['A'].kind != Expression::Number)
      return false;
    const Expression &chance = transfer['A'];
    return chance.number > 0 && chance.number < (chance.isInteger ? 1000 : 1);
  }

  void reportOwning(uint32_t end, const Use &facility, const std::vector<bool> &takes,
                    std::span<const uint32_t> cameFrom) {
    uint32_t taking = end, turning = 0;
    for (; !takes[taking]; taking = cameFrom[taking])
      if (!turning && cameFrom[taking] != taking - 1)
        turning = cameFrom[taking];
    const std::string_view giving =
        info(statement(taking).verb == Verb::Preempt ? Verb::Return : Verb::Release).spelling;
    const Diagnostics::Reported reported =
        context.diagnostics.report(statement(end).location, diag::EndsWhileOwning,
                                   facility.name != NameId::None || facility.number
                                       ? facility.label(model)
                                       : std::string(written(statement(taking)['A'])),
                                   giving);
    reported.note(statement(taking).location, diag::TakenHere);
    if (turning)
      reported.note(statement(turning).location, diag::SkippedHere, giving);
  }

  Context &context;
  const ModelInfo &model;
  ir::FlowGraph graph;
  std::vector<bool> reached;
  bool jumpsAnywhere = false;
};

} // namespace

void checkFlow(Context &context) { FlowChecker(context).check(); }

} // namespace gpssc::sema
