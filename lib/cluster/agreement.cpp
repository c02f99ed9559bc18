#include "cluster/agreement.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "format/limits.h"
#include "format/xml/xml_document.h"

namespace ldv::cluster {
namespace {

using format::Node;

[[noreturn]] void refuse(const Node& node, const std::string& fault) {
  throw Error(Error::Kind::kSetting, "has on line " + std::to_string(node.line) + ' ' + fault);
}

std::string text_of(const Node& node, std::string_view child) {
  const Node* found = node.child(child);
  return found != nullptr ? std::string(trim(found->text)) : "";
}

// Of xsi:type="wsla:Less".
std::string type_of(const Node& node) {
  const std::string type = text_of(node, "type");
  return type.substr(type.find(':') + 1);
}

class Reader {
 public:
  Time read(const Node& root) {
    find(root, "SLAParameter",
         [&](const Node& node) { parameters_[text_of(node, "name")] = &node; });
    find(root, "Obligations", [&](const Node& node) { read_obligations(node); });
    if (bound_ != kNever) return bound_;
    throw Error(Error::Kind::kSetting,
                "sets no bound. It needs a ServiceLevelObjective in its Obligations, with a Less "
                "predicate on an SLAParameter for latency.");
  }

 private:
  static void find(const Node& node, std::string_view name, const auto& use) {
    for (const Node& child : node.children) {
      if (child.name != name) {
        find(child, name, use);
      } else if (!child.children.empty()) {
        use(child);
      }
    }
  }

  void read_obligations(const Node& obligations) {
    for (const Node& term : obligations.children) {
      if (term.name == "ObligationGroup") {
        read_obligations(term);
      } else if (term.name == "ServiceLevelObjective" || term.name == "ActionGuarantee") {
        read_term(term);
      } else if (term.name != "name") {
        refuse(term, "the obligation " + term.name + ", which is not understood.");
      }
    }
  }

  // The bound is held for every answer at all times, which covers any schedule or period.
  void read_term(const Node& term) {
    for (const Node& part : term.children) {
      if (part.name == "Expression") {
        read_expression(part, term.name == "ActionGuarantee");
      } else if (part.name == "QualifiedAction") {
        const Node* action = part.child("Action");
        if (action == nullptr || type_of(*action) != "Notification") {
          refuse(part, "an action other than a Notification, which is the only one understood.");
        }
      } else if (!is_any(part.name, {"name", "serviceObject", "Obliged", "Validity", "Schedule",
                                     "EvaluationEvent", "ExecutionModality"})) {
        refuse(part, "the term " + part.name + ", which is not understood.");
      }
    }
  }

  // An objective says what must hold, and a guarantee's condition what a breach is.
  void read_expression(const Node& expression, bool of_breach) {
    for (const Node& part : expression.children) {
      if (part.name == "Expression" || part.name == (of_breach ? "Or" : "And")) {
        read_expression(part, of_breach);
        continue;
      }
      const std::string type = part.name == "Predicate" ? type_of(part) : part.name;
      if (of_breach && type == "Violation") continue;
      if (!(of_breach ? is_any(type, {"Greater", "GreaterEqual"})
                      : is_any(type, {"Less", "LessEqual"}))) {
        refuse(part, "the condition " + format::excerpt(type) +
                         ". Only an upper bound on latency is understood.");
      }
      bound_ = std::min(bound_, read_bound(part));
    }
  }

  Time read_bound(const Node& predicate) const {
    const std::string name = text_of(predicate, "SLAParameter");
    const auto found = parameters_.find(name);
    const Node* parameter = found != parameters_.end() ? found->second : nullptr;
    const std::string words =
        format::fold_name(name + (parameter != nullptr ? text_of(*parameter, "Metric") : ""));
    const auto says = [&](const char* word) { return words.find(word) != std::string::npos; };
    if (!says("latency") && !says("responsetime") && !says("delay")) {
      refuse(predicate, "a bound on " + format::excerpt(name) +
                            ". Only latency, delay and response time are understood.");
    }
    const std::string unit = parameter != nullptr ? text_of(*parameter, "unit") : "";
    const bool in_milliseconds = is_any(unit, {"ms", "msec", "millisecond", "milliseconds"});
    if (!in_milliseconds && !is_any(unit, {"", "s", "sec", "second", "seconds"})) {
      refuse(predicate,
             "a bound in " + format::excerpt(unit) + ", not in seconds or milliseconds.");
    }
    const double value = parse_number(text_of(predicate, "Value")).value_or(0);
    const Time bound = from_seconds(in_milliseconds ? value / 1000 : value);
    if (bound <= 0) refuse(predicate, "a Value that is no number above 0.");
    return bound;
  }

  std::map<std::string, const Node*> parameters_;
  Time bound_ = kNever;
};

}  // namespace

Time read_agreement(std::string_view document) {
  return Reader().read(
      format::read_xml(format::decode_document(document), nullptr, format::XsiAttributes::kKeep));
}

Time read_agreement_file(const std::string& path) {
  try {
    const auto document = read_file(path, format::kMaxLineBytes);
    if (!document) throw Error(Error::Kind::kNotFound, "does not exist.");
    return read_agreement(*document);
  } catch (const Error& error) {
    throw Error(error.kind(), "the WSLA document \"" + path + "\" " + error.what());
  }
}

}  // namespace ldv::cluster
