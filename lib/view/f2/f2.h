// f2: from a view to a view, across sources.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "view/f2/group_operator.h"
#include "view/slots.h"
#include "view/view_stage.h"

namespace ldv {

class F2 final : public ViewStage<ViewBatch> {
 public:
  struct Spec {
    F2Operator op;
    std::string group_by;  // Empty for one group of all rows.
  };

  explicit F2(Spec spec) : spec_(std::move(spec)) {}

  // The new operator sees all the rows that there are.
  void change(Spec spec);

  // A warning, if at least `enough` rows have come and none had the attribute to group by.
  std::optional<std::string> missing_group(std::size_t enough) const;

 private:
  struct Group {
    std::string name;
    std::unique_ptr<GroupOperator> op;
    std::size_t size = 0;
    bool touched = false;
  };

  void forget() override;
  void apply(const ViewBatch& in, std::size_t instant) override;
  void write_changes(std::vector<RowChange>& out) override;
  void write_all(std::vector<RowChange>& out) override;
  void follow(const ViewBatch& in, std::size_t first, ViewBatch& out) override;

  void set(Slot slot, const Row& row);
  void set_attributes(Slot slot, const Row& row);
  void look_for_group(const Row& row);
  void insert(Slot slot);
  void erase(Slot slot);
  Value group_value(const Row& row) const;
  Slot group_for(const Row& row);
  Group& touch_group(Slot index);
  void settle_groups();
  void write_made_rows(std::vector<RowChange>& out);

  Spec spec_;
  bool found_group_ = false;
  std::size_t looked_at_ = 0;
  Attributes last_looked_at_;
  F2Table table_;
  std::vector<Group> groups_;
  SlotPool group_pool_;
  std::map<std::string, Slot, std::less<>> group_index_;
  std::vector<Slot> touched_groups_;
};

}  // namespace ldv
