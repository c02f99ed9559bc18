// An f2 operator: from the rows of one group to the rows of the result.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "view/custom_operators.h"
#include "view/view_writer.h"

namespace ldv {

// The input's rows by slot, and the result. An operator either selects among those rows or makes
// rows of its own.
class F2Table {
 public:
  // Empty at first.
  struct Range {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
  };

  struct Member {
    Row row;
    Range quiet;  // The operator sets it to the values of which it need not be told.
    std::uint32_t group = 0;
    std::uint32_t place = 0;  // For the operator's own use.
    bool present = false;
    bool selected = false;
    bool shown = false;  // What downstream has been told of `selected`.
    bool touched = false;
  };

  std::vector<Member> members;
  std::vector<Slot> touched;  // Members that may have to be written.
  ViewWriter made;

  void touch(Slot slot) {
    if (!std::exchange(members[slot].touched, true)) touched.push_back(slot);
  }
  void select(Slot slot, bool selected) {
    if (std::exchange(members[slot].selected, selected) != selected) touch(slot);
  }
};

// The table already holds the new row when an operator is told of it, and still holds the old one
// when it is told to erase it.
class GroupOperator {
 public:
  virtual ~GroupOperator() = default;

  virtual void insert(Slot slot) = 0;
  virtual void update(Slot slot, double old_value) = 0;
  virtual void erase(Slot slot) = 0;
  // All the changes of an instant are in. It may have no rows left.
  virtual void settle() {}
};

struct GroupName {
  SharedText name;
  Attributes attributes;  // The one that the group is formed by.
};

struct F2Operator {
  std::function<std::unique_ptr<GroupOperator>(F2Table&, const GroupName&)> for_group;
  bool makes_rows = false;
};

// Throws if `op` is unknown or its argument is bad.
F2Operator make_f2_operator(std::string_view op, double hysteresis,
                            const CustomOperators& custom = {});

}  // namespace ldv
