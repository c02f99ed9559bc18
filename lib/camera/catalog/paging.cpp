// There are two ways to the next page. A link is followed as it is: OGC API's and Atom's
// rel="next", OData's nextLink and __next, and WFS's attribute `next`. The other servers count
// records from a parameter:
//
//   ArcGIS           resultOffset   while exceededTransferLimit is true
//   CKAN             offset         up to `total`. Its own link goes on past the last page.
//   Opendatasoft 2   offset         up to total_count
//   Opendatasoft 1   start          up to nhits
//   Socrata          $offset        while a page is full. Its order is arbitrary without $order.
#include "camera/catalog/paging.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "camera/pattern.h"
#include "camera/words.h"
#include "core/error.h"
#include "core/text.h"
#include "core/value.h"
#include "format/csv/csv_reader.h"
#include "format/limits.h"

namespace ldv::camera {
namespace {

using format::Node;

constexpr double kSocrataPage = 1000;
// Opendatasoft gives 10 records unless it is asked for more, and this many at the most.
constexpr const char* kOpendatasoftPage = "100";

bool is_parameter(const std::string& pair, std::string_view name) {
  return lower(http::percent_decode(pair.substr(0, pair.find('=')))) == lower(name);
}

std::optional<std::string> parameter(const http::Url& url, std::string_view name) {
  for (const std::string& pair : list_items(url.query, "?&")) {
    if (is_parameter(pair, name)) return pair.substr(pair.find('=') + 1);
  }
  return std::nullopt;
}

double count_in(const http::Url& url, std::string_view name, double unset = 0) {
  return parse_number(parameter(url, name).value_or("")).value_or(unset);
}

http::Url with_parameter(http::Url url, const std::string& name, const std::string& value) {
  const std::string old = std::exchange(url.query, "?");
  for (const std::string& pair : list_items(old.substr(old.empty() ? 0 : 1), "&")) {
    if (!is_parameter(pair, name)) url.query += pair + '&';
  }
  url.query += name + '=' + value;
  return url;
}

// A field of the document itself, not of a record.
const Node* find_field(const Node& node, Words names) {
  for (const Node& child : node.children) {
    if (child.listed) continue;
    if (is_any(plain_name(child.name), names)) return &child;
    if (const Node* found = find_field(child, names)) return found;
  }
  return nullptr;
}

std::optional<double> find_count(const Node& root, Words names) {
  const Node* field = find_field(root, names);
  return field != nullptr ? parse_number(field->text) : std::nullopt;
}

std::string_view text_of(const Node& node, std::string_view child) {
  return node.child(child) != nullptr ? std::string_view(node.child(child)->text) : "";
}

// It may also be a token, which only its server can explain. Empty if there is none.
std::string_view next_link(const Node& root) {
  const Words names = {"next", "nextlink", "nextpage", "nexturl", "nextpagetoken"};
  const Node* links = root.child("links");
  for (const Node& link : (links != nullptr ? *links : root).children) {
    if (is_any(plain_name(text_of(link, "rel")), names) && text_of(link, "type") != "text/html") {
      return text_of(link, "href");
    }
  }
  const Node* next = find_field(root, names);
  if (next == nullptr || next->kind == format::Field::Kind::kBoolean || next->text == "0")
    return "";
  return next->text.empty() ? text_of(*next, "href") : next->text;
}

// Where a page has its records: the children called `item` of the node at `path`.
struct ListPlace {
  std::vector<std::string> path;
  std::string item;
  std::size_t values = 0;
};

std::size_t values_in(const Node& node) {
  std::size_t values = 1;
  for (const Node& child : node.children) values += values_in(child);
  return values;
}

void find_largest_list(const Node& node, std::vector<std::string>& path, ListPlace& best) {
  std::map<std::string_view, std::size_t> lists;
  for (const Node& child : node.children) {
    if (child.children.empty() || is_any(child.name, {"links", "link", "fields", "facet_groups"})) {
      continue;
    }
    if (child.listed) {
      lists[child.name] += values_in(child);
      continue;
    }
    path.push_back(child.name);
    find_largest_list(child, path, best);
    path.pop_back();
  }
  for (const auto& [item, values] : lists) {
    if (values > best.values) best = {path, std::string(item), values};
  }
}

Node* holder_at(Node& root, const ListPlace& place) {
  Node* node = &root;
  for (const std::string& name : place.path) {
    const auto found = std::ranges::find(node->children, name, &Node::name);
    if (found == node->children.end()) return nullptr;
    node = &*found;
  }
  return node;
}

std::size_t hash_of(const Node& node) {
  std::size_t hash = std::hash<std::string>()(node.text);
  for (const Node& child : node.children) hash = hash * 31 + hash_of(child);
  return hash;
}

bool is_socrata(const http::Url& url) {
  static const Pattern pattern(R"(/(?:resource|api/id)/\w{4}-\w{4}(?:\.(?:json|geojson|csv))?$)");
  return pattern.occurs_in(url.path) || parameter(url, "$limit");
}

class Pager {
 public:
  Pager(Page& first, const std::string& url, const FetchPage& fetch, const std::string& encoding)
      : first_(first), url_(http::Url::parse(url)), fetch_(fetch), encoding_(encoding) {
    std::vector<std::string> path;
    if (first.tree) find_largest_list(*first.tree, path, place_);
    // JSON may have one name twice.
    if (first.tree && holder_at(*first.tree, place_) == nullptr) place_ = {};
  }

  Paging run() {
    if (!first_.tree && !is_socrata(url_)) return {};
    Contents contents = contents_of(first_);
    if (is_full_socrata_page(contents.count) && !parameter(url_, "$order") &&
        !parameter(url_, "$query") && !parameter(url_, "$group")) {
      std::optional<Page> ordered = get(with_parameter(url_, "$order", ":id"));
      if (!ordered) return paging_;
      contents = contents_of(*ordered);
      if (contents.count == 0) return {true, kNoNextPage};
      first_ = std::move(*ordered);
    }
    std::unordered_set<std::size_t> seen = {contents.hash};
    records_ = contents.count;
    std::optional<http::Url> next = next_after(first_, contents.count);
    while (next) {
      std::optional<Page> page = get(*next);
      if (!page) break;
      contents = contents_of(*page);
      if (!contents.found || (contents.count > 0 && !seen.insert(contents.hash).second)) {
        fall_short(kNoNextPage);
        break;
      }
      records_ += contents.count;
      next = next_after(*page, contents.count);
      append(std::move(*page));
    }
    return paging_;
  }

 private:
  struct Contents {
    bool found = false;  // The list, be it empty.
    double count = 0;
    std::size_t hash = 0;
  };

  Contents contents_of(Page& page) const {
    Contents contents;
    if (page.tree.has_value() != first_.tree.has_value()) return contents;
    if (!page.tree) {
      format::CsvReader(
          {.on_record = [&](const format::Record&) { ++contents.count; },
           .on_bad_row = [&](std::uint64_t, const std::string&) { ++contents.count; }})
          .read(page.text, true);
      return {true, contents.count, std::hash<std::string>()(page.text)};
    }
    const Node* holder = place_.values > 0 ? holder_at(*page.tree, place_) : nullptr;
    if (holder == nullptr) return contents;
    for (const Node& record : holder->children) {
      if (record.name != place_.item) continue;
      ++contents.count;
      contents.hash = contents.hash * 31 + hash_of(record);
    }
    // Where a list was, an object is an error report.
    contents.found = contents.count > 0 || !place_.item.empty() || holder->children.empty();
    return contents;
  }

  void append(Page page) {
    if (!first_.tree || !page.tree) {
      first_.text += '\n' + page.text;  // A repeat of the header is skipped.
      return;
    }
    Node& list = *holder_at(*first_.tree, place_);
    for (Node& record : holder_at(*page.tree, place_)->children) {
      if (record.name != place_.item) continue;
      record.listed = true;
      list.children.push_back(std::move(record));
    }
  }

  bool is_full_socrata_page(double count) const {
    return is_socrata(url_) && count > 0 && count == count_in(url_, "$limit", kSocrataPage);
  }

  // `count` is the number of records in `page`, which came from `url_`.
  std::optional<http::Url> next_after(const Page& page, double count) {
    if (is_full_socrata_page(count)) return from_offset(url_, "$offset", count);
    if (!page.tree) return std::nullopt;
    const Node& root = *page.tree;
    if (const Node* exceeded = find_field(root, {"exceededtransferlimit"})) {
      if (exceeded->text != "true") return std::nullopt;
      return count > 0 ? from_offset(url_, "resultOffset", count) : fall_short(kNoWayOn);
    }
    const Node* result = root.child("result");
    if (result != nullptr && result->child("records") != nullptr)
      return next_of_ckan(*result, count);
    if (const std::string_view link = next_link(root); !link.empty()) return follow(link);
    const std::optional<double> total =
        find_count(root, {"totalcount", "nhits", "numbermatched", "totalfeatures", "total",
                          "recordsfiltered", "totalresults", "totalresultcount"});
    if (count == 0 || records_ >= total.value_or(0)) return std::nullopt;
    const bool is_older = root.child("nhits") != nullptr;
    if (!is_older && root.child("total_count") == nullptr) return fall_short(kNoWayOn);
    const char* size = is_older ? "rows" : "limit";
    return from_offset(parameter(url_, size) ? url_ : with_parameter(url_, size, kOpendatasoftPage),
                       is_older ? "start" : "offset", count, total);
  }

  std::optional<http::Url> next_of_ckan(const Node& result, double count) {
    std::optional<double> total = parse_number(text_of(result, "total"));
    if (text_of(result, "total_was_estimated") == "true") total.reset();
    // With no total, only a short page shows the end.
    const double size =
        parse_number(text_of(result, "limit")).value_or(count_in(url_, "limit", 100));
    if (count == 0 || (!total && (count < size || result.child("_links") == nullptr))) {
      return std::nullopt;
    }
    return from_offset(url_, "offset", count, total);
  }

  static std::optional<http::Url> from_offset(const http::Url& url, const char* name, double count,
                                              std::optional<double> total = {}) {
    const double offset = std::clamp(count_in(url, name), 0.0, 1e15) + count;
    if (total && offset >= *total) return std::nullopt;
    return with_parameter(url, name, std::to_string(static_cast<std::int64_t>(offset)));
  }

  std::optional<http::Url> follow(std::string_view link) {
    if (!fetch_) return url_;
    if (link.find_first_of("/?") == kNowhere || place_.values == 0) return fall_short(kNoWayOn);
    http::Url next = http::Url::parse(http::resolve(url_.text(), std::string(link)));
    // Behind a proxy, a server may not know that it is reached by HTTPS.
    if (url_.scheme == "https" && next.is_http() && next.port.empty()) next.scheme = "https";
    if (next.scheme == url_.scheme && next.server() == url_.server()) return next;
    return fall_short("its next page is on another server");
  }

  std::optional<Page> get(const http::Url& url) {
    if (!fetch_) return fall_short("it is one page of several; give the address that it came from");
    if (pages_ == kMostPages || bytes_ > format::kMaxDocumentBytes) {
      return fall_short("it is longer than the limit of " + std::to_string(kMostPages) +
                        " pages or " + in_mebibytes(format::kMaxDocumentBytes) +
                        "; ask for larger pages or fewer cameras in its URL");
    }
    paging_.asked_for_more = true;
    const std::string page = "page " + std::to_string(++pages_);
    const http::Response response = fetch_(url.text());
    // A server that has no paging, or a limit to it, will refuse every time.
    if (response.status / 100 == 4 && response.status != 408 && response.status != 429) {
      return fall_short("its server refuses " + page + " with " + response.problem());
    }
    if (!response.ok()) {
      throw Error(Error::Kind::kRead,
                  "has a " + page + " that cannot be fetched: " + response.problem());
    }
    url_ = url;
    bytes_ += response.body.size();
    try {
      return Page::read(response.body, encoding_);
    } catch (const Error& error) {
      throw Error(error.kind(), "has a " + page + " that " + error.what());
    }
  }

  std::nullopt_t fall_short(std::string why) {
    paging_.shortfall = std::move(why);
    return std::nullopt;
  }

  static constexpr const char* kNoNextPage = "its server does not give the next page";
  static constexpr const char* kNoWayOn =
      "it says that there are more records, but not how to ask for them; ask for more in its URL";

  Page& first_;
  http::Url url_;  // Of the last page.
  const FetchPage& fetch_;
  const std::string& encoding_;
  ListPlace place_;
  Paging paging_;
  double records_ = 0;
  std::size_t pages_ = 1;
  std::size_t bytes_ = 0;
};

}  // namespace

Paging read_further_pages(Page& first, const std::string& url, const FetchPage& fetch,
                          const std::string& encoding) {
  return Pager(first, url, fetch, encoding).run();
}

}  // namespace ldv::camera
