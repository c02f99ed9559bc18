#include "format/xml/feed.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "format/time/times.h"

namespace ldv::format {
namespace {

constexpr std::size_t kRememberedItems = 100'000;

// Of the first of these that has any. Atom keeps a link's text in `href`.
std::string_view first_text_in(const Node& node, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const Node& child : node.children) {
      if (child.name != name) continue;
      const Node* href = child.child("href");
      const std::string& text = href == nullptr ? child.text : href->text;
      if (!text.empty()) return text;
    }
  }
  return {};
}

std::string_view date_of(const Node& item) {
  return first_text_in(item, {"date", "pubDate", "published", "updated"});
}

std::size_t identity(std::string_view feed, const Node& item) {
  std::string text =
      std::string(feed) + '\n' + std::string(first_text_in(item, {"guid", "id", "about"}));
  if (text.ends_with('\n')) {
    for (const std::string_view name : {"link", "title", "description", "pubDate"}) {
      text.append(first_text_in(item, {name})).append("\n");
    }
  }
  return std::hash<std::string>()(text);
}

// RSS 2 has its items in the channel, RSS 1 beside it, and Atom has no channel.
std::vector<const Node*> items_oldest_first(const Node& root, const Node& channel) {
  std::vector<std::pair<Time, const Node*>> dated;
  TimeReader times;
  for (const Node& child : (root.name == "rss" ? channel : root).children) {
    if (child.name != "item" && child.name != "entry") continue;
    dated.emplace_back(times.read(date_of(child)).value_or(kNever), &child);
  }
  std::ranges::reverse(dated);
  std::ranges::stable_sort(dated, {}, &decltype(dated)::value_type::first);
  std::vector<const Node*> items(dated.size());
  std::ranges::transform(dated, items.begin(), &decltype(dated)::value_type::second);
  return items;
}

}  // namespace

bool is_feed(const Node& root) {
  if (root.name == "rss" || root.name == "RDF") return root.child("channel") != nullptr;
  return root.name == "feed" && (root.child("entry") != nullptr || root.child("title") != nullptr);
}

void FeedReader::read(const Node& root, const OnRecord& on_item) {
  const Node* found = root.child("channel");
  const Node& channel = found == nullptr ? root : *found;
  const std::string_view title = first_text_in(channel, {"title", "link", "id"});
  FlatFields fields;
  for (const Node* item : items_oldest_first(root, channel)) {
    if (!is_new(identity(title, *item))) continue;
    fields.clear();
    fields.add(*item);
    if (first_text_in(*item, {"source"}).empty()) {
      fields.add({"source", title.empty() ? "feed" : title, Field::Kind::kText});
    }
    if (const std::string_view link = first_text_in(*item, {"link"}); !link.empty()) {
      fields.add({"link", link, Field::Kind::kText});
    }
    on_item({fields.fields(), item->line});
  }
}

bool FeedReader::is_new(std::size_t item) {
  if (recent_.size() == kRememberedItems) older_ = std::exchange(recent_, {});
  return recent_.insert(item).second && !older_.contains(item);
}

}  // namespace ldv::format
