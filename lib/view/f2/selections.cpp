#include "view/f2/selections.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace ldv::f2 {
namespace {

double sign_of(Direction direction) { return direction == Direction::kHighest ? 1 : -1; }

struct Node {
  double score;
  Slot slot;
};

// A binary heap of rows that each know their place in it. A row is better if its score is higher,
// or else if its source sorts first.
//
// A node's score is only a bound: the row's own may be further from the top. So a row that moves
// within its bound costs nothing, and true_top() puts the nodes right as they come to the top.
template <bool BestOnTop>
class Heap {
 public:
  Heap(F2Table& table, double sign) : members_(table.members), sign_(sign) {}

  std::size_t size() const { return nodes_.size(); }
  Node top() const { return nodes_[0]; }
  double score(Slot slot) const { return sign_ * members_[slot].row.value; }
  Node true_top() {
    while (top().score != score(top().slot)) set_bound(top().slot, score(top().slot));
    return top();
  }
  bool is_better(Node a, Node b) const {
    if (a.score != b.score) return a.score > b.score;
    return members_[a.slot].row.source.view() < members_[b.slot].row.source.view();
  }

  void push(Slot slot) {
    members_[slot].place = size();
    nodes_.emplace_back();
    set_bound(slot, score(slot));
  }
  void set_bound(Slot slot, double bound) {
    constexpr double kEndless = std::numeric_limits<double>::infinity();
    members_[slot].quiet = BestOnTop == (sign_ > 0) ? F2Table::Range{-kEndless, sign_ * bound}
                                                    : F2Table::Range{sign_ * bound, kEndless};
    replace(members_[slot].place, {bound, slot});
  }
  void erase(std::size_t place) {
    const Node last = nodes_.back();
    nodes_.pop_back();
    if (place < size()) replace(place, last);
  }

 private:
  // Puts `node` at `place`, and lets it rise or sink from there.
  void replace(std::size_t place, Node node) {
    for (; place > 0 && is_above(node, nodes_[(place - 1) / 2]); place = (place - 1) / 2) {
      put(place, nodes_[(place - 1) / 2]);
    }
    for (std::size_t child = 2 * place + 1; child < size(); child = 2 * place + 1) {
      if (child + 1 < size() && is_above(nodes_[child + 1], nodes_[child])) ++child;
      if (!is_above(nodes_[child], node)) break;
      put(place, nodes_[child]);
      place = child;
    }
    put(place, node);
  }

  bool is_above(Node a, Node b) const { return BestOnTop ? is_better(a, b) : is_better(b, a); }
  void put(std::size_t place, Node node) {
    nodes_[place] = node;
    members_[node.slot].place = place;
  }

  std::vector<F2Table::Member>& members_;
  double sign_;
  std::vector<Node> nodes_;
};

// The selected rows with their worst on top, and the others with their best on top.
class Ranked final : public GroupOperator {
 public:
  Ranked(F2Table& table, double sign, Share share, double hysteresis)
      : table_(table),
        share_(share),
        hysteresis_(hysteresis),
        in_(table, sign),
        out_(table, sign) {}

  void insert(Slot slot) override { out_.push(slot); }

  // The row has passed its bound. The new one is halfway to the other heap, to last a while.
  void update(Slot slot, double /*old_value*/) override {
    const double score = in_.score(slot);
    if (table_.members[slot].selected) {
      const double other = out_.size() > 0 ? std::min(out_.top().score, score) : score;
      in_.set_bound(slot, std::midpoint(score, other));
    } else {
      const double other = in_.size() > 0 ? std::max(in_.top().score, score) : score;
      out_.set_bound(slot, std::midpoint(score, other));
    }
  }

  void erase(Slot slot) override {
    const F2Table::Member& member = table_.members[slot];
    member.selected ? in_.erase(member.place) : out_.erase(member.place);
  }

  void settle() override {
    const std::size_t count = wanted();
    while (in_.size() < count) promote();
    while (in_.size() > count) demote();
    while (in_.size() > 0 && out_.size() > 0 && displaces(out_.top(), in_.top()) &&
           displaces(out_.true_top(), in_.true_top())) {
      promote();
      demote();
    }
  }

 private:
  std::size_t wanted() {
    const std::size_t rows = in_.size() + out_.size();
    if (share_.of == 0) return std::min<std::size_t>(share_.count, rows);
    if (std::exchange(rows_, rows) != rows)
      wanted_ = (rows * share_.count + share_.of - 1) / share_.of;
    return wanted_;
  }

  bool displaces(Node outsider, Node insider) const {
    if (hysteresis_ > 0) return outsider.score - insider.score > hysteresis_;
    return out_.is_better(outsider, insider);
  }

  void promote() { move_top(out_, in_, true); }
  void demote() { move_top(in_, out_, false); }
  void move_top(auto& from, auto& to, bool selected) {
    const Slot slot = from.true_top().slot;
    from.erase(0);
    to.push(slot);
    table_.select(slot, selected);
  }

  F2Table& table_;
  Share share_;
  double hysteresis_;
  Heap<false> in_;
  Heap<true> out_;
  // The share of `rows_`, kept to save a division at each instant.
  std::size_t rows_ = 0;
  std::size_t wanted_ = 0;
};

class Beyond final : public GroupOperator {
 public:
  Beyond(F2Table& table, double sign, double threshold, double hysteresis)
      : table_(table), sign_(sign), threshold_(sign * threshold), hysteresis_(hysteresis) {}

  void insert(Slot slot) override {
    const F2Table::Member& member = table_.members[slot];
    const double score = sign_ * member.row.value;
    const bool stays = member.selected && hysteresis_ > 0 && score >= threshold_ - hysteresis_;
    table_.select(slot, score > threshold_ || stays);
  }
  void update(Slot slot, double /*old_value*/) override { insert(slot); }
  void erase(Slot /*slot*/) override {}

 private:
  F2Table& table_;
  double sign_;
  double threshold_;
  double hysteresis_;
};

}  // namespace

F2Operator ranked(Direction direction, Share share, double hysteresis) {
  return {[=](F2Table& table, const GroupName& /*group*/) {
    return std::make_unique<Ranked>(table, sign_of(direction), share, hysteresis);
  }};
}

F2Operator beyond(Direction direction, double threshold, double hysteresis) {
  return {[=](F2Table& table, const GroupName& /*group*/) {
    return std::make_unique<Beyond>(table, sign_of(direction), threshold, hysteresis);
  }};
}

}  // namespace ldv::f2
