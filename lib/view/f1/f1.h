// f1: from a window to a view with one row per source.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "view/f1/summary.h"
#include "view/view_stage.h"

namespace ldv {

class F1 final : public ViewStage<WindowBatch> {
 public:
  struct Spec {
    Field field;
    std::unique_ptr<Summary> summary;
  };

  explicit F1(Spec spec) : spec_(std::move(spec)) {}

  // The new operator sees all that the window holds.
  void change(Spec spec);

  // If at least `enough` readings were looked at and none had a number in the field: a message that
  // says so, and names the fields that they do have.
  std::optional<std::string> missing_field(std::size_t enough) const;
  // Whether the field was there but null, as `excess` is until a baseline has learned.
  bool found_null() const { return found_null_; }

 private:
  void forget() override;
  void apply(const WindowBatch& in, std::size_t instant) override;
  void write_changes(std::vector<RowChange>& out) override;
  void write_all(std::vector<RowChange>& out) override;
  void follow(const WindowBatch& in, std::size_t first, ViewBatch& out) override;
  void write(Slot slot, std::vector<RowChange>& out);
  void look_for_field(Slot slot);

  Spec spec_;
  WindowReplica window_;
  bool found_field_ = false;
  bool found_null_ = false;
  std::size_t looked_at_ = 0;
  std::set<std::string> other_fields_;
};

}  // namespace ldv
