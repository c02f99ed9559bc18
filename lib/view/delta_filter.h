// A view that changes only when its input has changed by more than a tolerance.
#pragma once

#include "view/client_copy.h"
#include "view/view_stage.h"

namespace ldv {

class DeltaFilter final : public ViewStage<ViewBatch> {
 public:
  using Spec = Tolerance;

  explicit DeltaFilter(Tolerance tolerance) { copy_.set_tolerance(std::move(tolerance)); }

  void change(Tolerance tolerance) {
    copy_.set_tolerance(std::move(tolerance));
    refresh();
  }

 private:
  void forget() override {
    const Tolerance tolerance = copy_.tolerance();
    copy_ = {};
    copy_.set_tolerance(tolerance);
  }
  void apply(const ViewBatch& in, std::size_t instant) override {
    copy_.apply(in.changes_at(instant));
  }
  void write_changes(std::vector<RowChange>& out) override { copy_.send(out); }
  void write_all(std::vector<RowChange>& out) override { out = copy_.client_rows(); }

  ClientCopy copy_;
};

}  // namespace ldv
