// One node for each block, and the edges of the flow graph. The written order runs straight down.
#include "gpssc/compiler/inspect/Inspect.h"
#include "gpssc/compiler/ir/FlowGraph.h"
#include "gpssc/compiler/syntax/Scanner.h"
#include "gpssc/runtime/common/Excerpt.h"
#include <ranges>

namespace gpssc::inspect {
namespace {

/// Graphviz reads HTML's entities even in a plain label.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\')
      result += '\\';
    result += c == '&' ? "&amp;" : std::string(1, c);
  }
  return result;
}

std::string_view appearance(Verb verb) {
  using enum Verb;
  switch (verb) {
  case Generate: return R"(style="filled,rounded" fillcolor="#c9e7c4")";
  case Terminate: return R"(style="filled,rounded" fillcolor="#f3c9c5")";
  case Advance: return R"(fillcolor="#fdf0c2")";
  case Test:
  case Gate:
  case Transfer:
  case Loop:
  case Examine: return R"(shape=hexagon margin="0,0.03" fillcolor="#e6dcf2")";
  case Seize:
  case Release:
  case Preempt:
  case Return:
  case Enter:
  case Leave: return R"(fillcolor="#cfe2f5")";
  default: return R"(fillcolor="#f4f4f4")";
  }
}

class Diagram {
public:
  explicit Diagram(const ir::Module &module)
      : module(module), model(module.info), graph(module), labels(model.blocks.size()) {
    for (const NameInfo &name : model.names)
      labels[name.block] = name.spelling;
  }

  std::string draw() {
    text = "digraph model {\n"
           "  graph [ranksep=0.25 nodesep=0.45]\n"
           "  node [shape=box style=filled fontname=Helvetica fontsize=11 height=0.3]\n"
           "  edge [fontname=Helvetica fontsize=10 arrowsize=0.7]\n";
    uint32_t group = 0;
    for (uint32_t block = 1; block <= model.blockCount(); ++block) {
      const SourceLocation at = model.blocks[block].location;
      if (!std::ranges::count(graph.edges[block - 1], block, &ir::FlowEdge::to))
        group = block;
      line(R"(b{} [label="{}{}" tooltip="{}" group={} {}])", block,
           labels[block].empty() ? "" : escaped(labels[block]) + ":\\n", escaped(statement(block)),
           escaped(describeLocation(model.files, at)), group, appearance(model.blocks[block].verb));
    }
    for (uint32_t block = 1; block <= model.blockCount(); ++block)
      for (const ir::FlowEdge edge : graph.edges[block])
        drawEdge(block, edge);
    return text + "}\n";
  }

private:
  template <class... Values> void line(fmt::format_string<Values...> format, Values &&...values) {
    text += "  " + fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  /// The verb and the operands as they are written, without the comment.
  std::string statement(uint32_t block) const {
    constexpr size_t Longest = 60;
    const SourceLocation at = model.blocks[block].location;
    const VerbInfo &verb = info(model.blocks[block].verb);
    std::string_view rest = model.files[at.file].lines[at.line - 1];
    rest.remove_prefix(std::min<size_t>(at.column - 1, rest.size()));
    const bool blankEnds = model.policies().syntax >= Policies::Syntax::Fields;
    const auto takeField = [&] {
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
      const std::string_view field = rest.substr(0, findOutside(rest, " \t;"));
      rest.remove_prefix(field.size());
      return field;
    };
    std::string result(verb.spelling);
    // A macro's block has the place of the call.
    if (!upperCase(takeField()).starts_with(verb.spelling.substr(0, 2)) || !verb.mostOperands)
      return result;
    for (bool more = true, isFirst = true; more; isFirst = false) {
      const std::string_view field = takeField();
      const bool isOperator =
          isFirst && verb.operatorWord != Presence::None &&
          (verb.operatorWord == Presence::Required || findSpelling<Relation>(Relations, field));
      if (field.empty() || (blankEnds && !hasOperands(block, field)))
        break;
      result += ' ' + std::string(field);
      more = !blankEnds || isOperator;
    }
    return result.size() > Longest ? result.substr(0, Longest) + "..." : result;
  }

  /// Where a blank ends the operands, what follows a bare TERMINATE is a comment.
  bool hasOperands(uint32_t block, std::string_view field) const {
    bool isBare = field.starts_with('!');
    module.transitions[block].forEach([&](const ir::Instruction &instruction) {
      isBare |= instruction.op == ir::Op::Terminate && instruction.operands[0] == 0;
    });
    return !isBare;
  }

  /// The share that a TRANSFER sends to that block, if it is a constant.
  std::string share(uint32_t from, uint32_t to) const {
    const ir::Code &code = module.transitions[from];
    for (const ir::BasicBlock &block : code.blocks) {
      const auto draw = std::ranges::find(block, ir::Op::Chance, &ir::Instruction::op);
      if (draw == block.end() || graph.edges[from].size() != 2)
        continue;
      ir::Operand probability = draw->operands[1];
      double scale = 1;
      for (const ir::Instruction &earlier : std::views::reverse(block)) {
        if (probability != earlier.result)
          continue;
        if (earlier.op == ir::Op::Literal) {
          probability = earlier.operands[1];
        } else if (earlier.op == ir::Op::Divide && !earlier.operands[1].isRegister()) {
          probability = earlier.operands[0];
          scale *= earlier.operands[1].number();
        }
      }
      if (probability.isRegister())
        continue;
      const double chance = probability.number() / scale;
      const ir::Instruction &exit = code.blocks[block.back().operands[1].as()].back();
      const bool isChosen = exit.op == ir::Op::Goto ? exit.operands[0] == to : to == ir::AnyBlock;
      return fmt::format("{:.4g}%", 100 * (isChosen ? chance : 1 - chance));
    }
    return "";
  }

  std::string caption(uint32_t from, ir::FlowEdge edge) const {
    const Verb verb = model.blocks[from].verb;
    if (edge.sendsOthers)
      return verb == Verb::Split ? "copies" : verb == Verb::Unlink ? "unlinked" : "displaced";
    if (verb == Verb::Transfer)
      return share(from, edge.to);
    if (std::ranges::count(graph.edges[from], false, &ir::FlowEdge::sendsOthers) == 1)
      return "";
    const bool goesOn = edge.to == from + 1;
    if (verb == Verb::Test || verb == Verb::Gate || verb == Verb::Examine)
      return goesOn ? "yes" : "no";
    return goesOn ? "" : verb == Verb::Loop ? "again" : "else";
  }

  void drawEdge(uint32_t from, ir::FlowEdge edge) {
    std::string to = fmt::format("b{}", edge.to);
    if (edge.to > model.blockCount()) {
      to = fmt::format("{}{}", edge.to == ir::AnyBlock ? "computed" : "end", from);
      line(R"({} [label="{}" shape=plaintext style=""])", to,
           edge.to == ir::AnyBlock ? "a computed block" : "past the last block");
    }
    const std::string words = caption(from, edge);
    line("b{} -> {} [weight={}{}{}]", from, to, edge.to == from + 1 ? 10 : 1,
         words.empty() ? "" : fmt::format(R"( label=" {}")", words),
         edge.sendsOthers ? " style=dashed" : "");
  }

  const ir::Module &module;
  const ModelInfo &model;
  const ir::FlowGraph graph;
  /// By block.
  std::vector<std::string> labels;
  std::string text;
};

} // namespace

std::string drawDiagram(const ir::Module &plain) { return Diagram(plain).draw(); }

} // namespace gpssc::inspect
