#include "format/xml/xml_document.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/xmlschemas.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "core/error.h"
#include "core/handle.h"
#include "core/text.h"
#include "format/limits.h"
#include "format/text_decoder.h"
#include "format/xml/xml_census.h"

namespace ldv::format {
namespace {

using Document = Handle<xmlDoc, xmlFreeDoc>;

std::string_view text_of(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// Keeps the first error that libxml2 reports on this thread, and keeps it from printing any.
class FirstError {
 public:
  FirstError() : context_(xmlStructuredErrorContext), handler_(xmlStructuredError) {
    xmlSetStructuredErrorFunc(this, [](void* self, auto* error) {
      std::string& text = static_cast<FirstError*>(self)->text_;
      if (!text.empty() || error->level < XML_ERR_ERROR || error->message == nullptr) return;
      if (error->line > 0) text = " at its line " + std::to_string(error->line);
      text.append(": ").append(trim(error->message));
      if (text.ends_with('.')) text.pop_back();
    });
  }
  FirstError(const FirstError&) = delete;
  FirstError& operator=(const FirstError&) = delete;
  ~FirstError() { xmlSetStructuredErrorFunc(context_, handler_); }

  const std::string& text() const { return text_; }

 private:
  void* context_;
  xmlStructuredErrorFunc handler_;
  std::string text_;
};

// Watches the parser, and stops it before a refused document has cost any memory.
struct Watch {
  std::optional<DocumentError> refusal;
  std::size_t namespace_bytes = 0;  // A DOCTYPE may give every element a copy.

  static Watch& of(void* parser) {
    return *static_cast<Watch*>(static_cast<xmlParserCtxt*>(parser)->_private);
  }
  static void refuse(void* parser, const DocumentError& error) {
    of(parser).refusal = error;
    xmlStopParser(static_cast<xmlParserCtxt*>(parser));
  }

  void attach(xmlParserCtxt& parser) {
    parser._private = this;
    parser.sax->entityDecl = [](void* context, auto...) {
      refuse(context, {Error::Kind::kInput,
                       "declares entities, which are never expanded. Remove its DOCTYPE"});
    };
    parser.sax->startElementNs = [](void* context, auto name, auto prefix, auto uri,
                                    int namespace_count, auto namespaces, auto... attributes) {
      if (static_cast<xmlParserCtxt*>(context)->nodeNr >= static_cast<int>(kMaxNesting)) {
        return refuse(context, nested_too_deeply());
      }
      for (int i = 0; i < 2 * namespace_count; ++i) {
        of(context).namespace_bytes += text_of(namespaces[i]).size();
      }
      if (of(context).namespace_bytes > kMaxDocumentBytes)
        return refuse(context, document_too_large());
      xmlSAX2StartElementNs(context, name, prefix, uri, namespace_count, namespaces, attributes...);
    };
  }
};

// Empty if there is none, or if it is one that decode_text() tells apart by itself.
std::string declared_encoding(std::string_view bytes) {
  constexpr std::array kUsual = {"utf8",  "utf16", "utf16le", "utf16be",  "unicode", "usascii",
                                 "ascii", "ansi",  "latin1",  "iso88591", "cp1252",  "windows1252"};
  std::string_view head = bytes.substr(0, 256);
  head = head.substr(0, head.find("?>"));
  const std::size_t quote = head.find_first_of("\"'", head.find("encoding", head.find("<?xml")));
  if (quote == std::string_view::npos) return {};
  const std::string name(head.substr(quote + 1, head.find(head[quote], quote + 1) - quote - 1));
  return std::ranges::find(kUsual, fold_name(name)) == kUsual.end() ? name : "";
}

Document parse(std::string_view text) {
  if (text.size() > kMaxDocumentBytes) throw document_too_large();
  if (const std::string_view body = trim(text); body.starts_with("<?xml")) text = body;
  check_xml_counts(text);
  xmlInitParser();
  const FirstError error;
  const Handle<xmlParserCtxt, xmlFreeParserCtxt> parser(xmlNewParserCtxt());
  Watch watch;
  watch.attach(*parser);
  // HUGE lifts libxml2's own limits, which it reports as bad syntax, in favour of ours.
  constexpr int kOptions = XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC |
                           XML_PARSE_BIG_LINES | XML_PARSE_HUGE;
  Document document(xmlCtxtReadMemory(parser.get(), text.empty() ? "" : text.data(),
                                      static_cast<int>(text.size()), nullptr, "UTF-8", kOptions));
  if (watch.refusal) throw DocumentError(*watch.refusal);
  if (!document || xmlDocGetRootElement(document.get()) == nullptr) {
    throw DocumentError(Error::Kind::kInput, "is not well-formed XML" + error.text());
  }
  return document;
}

void set_text(Node& node, const xmlNode* first_child) {
  std::string text;
  for (const xmlNode* child = first_child; child != nullptr; child = child->next) {
    if (child->type == XML_TEXT_NODE) text += text_of(child->content);
  }
  node.text = trim(text);
  if (!node.text.empty()) {
    node.kind = Field::Kind::kCell;
  } else if (node.children.empty()) {
    node.kind = Field::Kind::kNull;
  }
}

// <Data name="speed"><value>3</value></Data> says what <speed>3</speed> does.
void name_kml_data(Node& node) {
  const Node* name = node.child("name");
  if (name == nullptr || name->text.empty()) return;
  const Node* value = node.name == "Data" ? node.child("value") : &node;
  if (value == nullptr) return;
  const auto kind = value->text.empty() ? Field::Kind::kNull : Field::Kind::kCell;
  node = Node{.name = name->text, .text = value->text, .kind = kind, .line = node.line};
}

// An element that is repeated anywhere is one of a list wherever it has the same parent.
class XmlTreeBuilder {
 public:
  explicit XmlTreeBuilder(XsiAttributes xsi) : xsi_(xsi) {}

  Node build(const xmlNode& root) {
    Node tree = read(root);
    mark_lists(tree);
    return tree;
  }

 private:
  Node read(const xmlNode& element) {
    Node node{.name = std::string(text_of(element.name)),
              .line = static_cast<std::uint32_t>(std::max(0L, xmlGetLineNo(&element)))};
    for (const xmlAttr* entry = element.properties; entry != nullptr; entry = entry->next) {
      if (xsi_ == XsiAttributes::kDrop && entry->ns != nullptr &&
          text_of(entry->ns->href).ends_with("XMLSchema-instance")) {
        continue;
      }
      set_text(node.children.emplace_back(Node{.name = std::string(text_of(entry->name))}),
               entry->children);
    }
    for (const xmlNode* child = element.children; child != nullptr; child = child->next) {
      if (child->type == XML_ELEMENT_NODE) node.children.push_back(read(*child));
    }
    set_text(node, element.children);
    if (node.name == "SimpleData" ||
        (node.name == "Data" && text_of(element.parent->name) == "ExtendedData")) {
      name_kml_data(node);
    }
    number_children(node);
    return node;
  }

  void number_children(Node& node) {
    std::unordered_map<std::string_view, std::uint32_t> counts;
    for (Node& child : node.children) {
      child.position = counts[child.name]++;
      if (child.position == 1) repeated_.emplace(node.name, child.name);
    }
  }

  void mark_lists(Node& node) const {
    for (Node& child : node.children) {
      child.listed = child.name == "Placemark" || repeated_.contains({node.name, child.name});
      mark_lists(child);
    }
  }

  std::set<std::pair<std::string, std::string>> repeated_;
  XsiAttributes xsi_;
};

}  // namespace

struct XmlSchema::State {
  std::string location;
  Handle<xmlSchema, xmlSchemaFree> schema;

  void check(xmlDoc& document) const {
    const FirstError error;
    const Handle<xmlSchemaValidCtxt, xmlSchemaFreeValidCtxt> checker(
        xmlSchemaNewValidCtxt(schema.get()));
    if (xmlSchemaValidateDoc(checker.get(), &document) != 0) {
      throw DocumentError(Error::Kind::kInput,
                          "does not fit the schema " + location + error.text());
    }
  }
};

XmlSchema::XmlSchema(const std::string& location) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(location, ignored)) {
    throw Error(Error::Kind::kNotFound, "the schema " + location + " is not a file that exists.");
  }
  xmlInitParser();
  const FirstError error;
  const Handle<xmlSchemaParserCtxt, xmlSchemaFreeParserCtxt> parser(
      xmlSchemaNewParserCtxt(location.c_str()));
  Handle<xmlSchema, xmlSchemaFree> schema(xmlSchemaParse(parser.get()));
  if (!schema) {
    throw Error(Error::Kind::kSetting,
                "the schema " + location + " is not valid XSD" + error.text());
  }
  state_ = std::make_shared<const State>(State{location, std::move(schema)});
}

// Converted before libxml2 sees it, since the limits have to be checked on the characters that it
// will parse, and since its Shift_JIS garbles the ~ of a URL.
std::string decode_document(std::string_view bytes) {
  const std::string declared = declared_encoding(bytes);
  if (declared.empty() || g_utf8_validate_len(bytes.data(), bytes.size(), nullptr)) {
    return decode_text(bytes);
  }
  try {
    return decode_text(bytes, declared);
  } catch (const DocumentError& error) {
    if (error.kind() != Error::Kind::kSetting) throw;
    throw DocumentError(Error::Kind::kInput, std::string("cannot be read: ") + error.what());
  }
}

Node read_xml(std::string_view text, const XmlSchema* schema, XsiAttributes xsi) {
  const Document document = parse(text);
  if (schema != nullptr) schema->state_->check(*document);
  return XmlTreeBuilder(xsi).build(*xmlDocGetRootElement(document.get()));
}

}  // namespace ldv::format
