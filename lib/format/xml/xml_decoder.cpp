// Reads one XML document after another: each a reading, a list of readings, or a feed.
#include <glib.h>

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "core/value.h"
#include "format/decoder.h"
#include "format/formats.h"
#include "format/limits.h"

namespace ldv::format {
namespace {

// Finds where a document ends, by the tags that have its root's name. The rest is for the parser.
class XmlExtent {
 public:
  // `text` may only have grown since the last call. The document's length, or nothing as yet.
  std::optional<std::size_t> scan(std::string_view text) {
    while ((at_ = std::min(text.find('<', at_), text.size())) < text.size()) {
      const std::string_view rest = text.substr(at_);
      const std::size_t length = markup_length(rest);
      if (length == kNowhere) break;
      searched_ = 0;
      quote_ = 0;
      const std::string_view markup = rest.substr(0, length);
      if (starts_another(markup, at_ > 0 && text[at_ - 1] == '\n')) return at_;
      at_ += length;
      if (closes_root(markup)) return at_;
    }
    return std::nullopt;
  }

  bool has_root() const { return depth_ > 0; }

 private:
  static std::string_view name_of(std::string_view tag) {
    tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
    return tag.substr(0, tag.find_first_of(" \t\r\n/><"));
  }

  std::size_t markup_length(std::string_view text) {
    constexpr std::string_view kData = "<![CDATA[";
    if (kData.starts_with(text) || std::string_view("<!--").starts_with(text)) return kNowhere;
    if (text.starts_with(kData)) return length_up_to(text, "]]>");
    if (text.starts_with("<!--")) return length_up_to(text, "-->");
    if (text.starts_with("<?")) return length_up_to(text, ">");
    for (searched_ = std::max<std::size_t>(searched_, 1); searched_ < text.size(); ++searched_) {
      const char c = text[searched_];
      if (c == '<') return searched_;  // The tag is broken, or is a DOCTYPE with declarations.
      if (c == '>' && quote_ == 0) return searched_ + 1;
      if (c == quote_) {
        quote_ = 0;
      } else if (quote_ == 0 && (c == '"' || c == '\'')) {
        quote_ = c;
      }
    }
    return kNowhere;
  }

  std::size_t length_up_to(std::string_view text, std::string_view end) {
    const std::size_t found = text.find(end, searched_);
    searched_ = text.size() - std::min(text.size(), end.size());
    return found == kNowhere ? kNowhere : found + end.size();
  }

  // So that a message which was cut short does not swallow those after it.
  bool starts_another(std::string_view markup, bool starts_line) const {
    return has_root() && (markup.starts_with("<?xml ") ||
                          (starts_line && !markup.starts_with("</") && name_of(markup) == root_));
  }

  bool closes_root(std::string_view markup) {
    if (markup.starts_with("<?") || markup.starts_with("<!")) return false;
    if (!has_root()) root_ = name_of(markup);
    if (name_of(markup) != root_) return false;
    if (markup.starts_with("</")) return --depth_ <= 0;
    if (!markup.ends_with("/>")) ++depth_;
    return depth_ == 0;
  }

  std::size_t at_ = 0;
  std::size_t searched_ = 0;  // Of the markup at `at_`.
  char quote_ = 0;
  std::string root_;
  std::ptrdiff_t depth_ = 0;
};

class XmlDecoder : public Decoder {
 public:
  explicit XmlDecoder(DecoderContext& context) : context_(context) {}

  void read(std::string_view input, bool last) override {
    std::string_view rest = buffer_.append(input);
    while (const auto length = extent_.scan(rest.substr(0, kMaxDocumentBytes))) {
      read_document(rest.substr(0, *length));
      rest.remove_prefix(*length);
      extent_ = {};
    }
    if (rest.size() > kMaxDocumentBytes) {
      throw Error(Error::Kind::kLimit, "the document at " + at_line(line_) + " " +
                                           document_too_large().what() +
                                           ". Split it into several, one after another.");
    }
    // Comments may follow a document.
    const std::string_view tail = trim(rest);
    if (last && !tail.empty() && (extent_.has_root() || !tail.ends_with("-->")))
      read_document(rest);
    buffer_.erase(0, buffer_.size() - rest.size());
  }

 private:
  void read_document(std::string_view text) {
    skip(text, std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    try {
      // A document may be large, so it is copied only if it has to be converted.
      std::string converted;
      if (!text.starts_with('<') || !g_utf8_validate_len(text.data(), text.size(), nullptr)) {
        converted = decode_document(text);
      }
      const Node root = read_xml(converted.empty() ? text : converted,
                                 context_.schema ? &*context_.schema : nullptr);
      if (is_feed(root)) {
        read_feed(root);
      } else {
        context_.mapper.add_document(root, line_);
      }
    } catch (const DocumentError& error) {
      context_.output.reject(
          error.kind() == Error::Kind::kLimit ? Counter("over-limit") : Counter("bad-line"),
          "the document at " + at_line(line_) + " " + error.what() + ".");
    }
    skip(text, text.size());
  }

  void read_feed(const Node& root) {
    bool has_news = false;
    context_.feeds.read(root, [&](Record item) {
      item.line += line_ - 1;
      context_.mapper.add(item);
      has_news = true;
    });
    if (!has_news) context_.output.accept_nothing();
  }

  void skip(std::string_view& text, std::size_t length) {
    line_ += std::ranges::count(text.substr(0, length), '\n');
    text.remove_prefix(length);
  }

  DecoderContext& context_;
  std::string buffer_;
  XmlExtent extent_;
  std::uint64_t line_ = 1;
};

}  // namespace

Likeness recognise_xml(std::string_view head) {
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  if (first == kNowhere) return Likeness::kTooEarly;
  return head[first] == '<' ? Likeness::kYes : Likeness::kNo;
}

std::unique_ptr<Decoder> make_xml_decoder(DecoderContext& context) {
  return std::make_unique<XmlDecoder>(context);
}

}  // namespace ldv::format
