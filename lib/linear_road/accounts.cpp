#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

#include "core/error.h"
#include "format/csv/linear_road_format.h"
#include "format/csv/whole_numbers.h"
#include "format/record.h"
#include "linear_road/fields.h"
#include "linear_road/stages.h"

namespace ldv::linear_road {
namespace {

// A vehicle, a day, an expressway, and what was spent.
using Expenditure = std::array<std::int32_t, 4>;

std::vector<Expenditure> read_history(const std::string& path) {
  std::vector<Expenditure> rows;
  std::ifstream file(path);
  std::string line;
  for (std::size_t number = 1; std::getline(file, line); ++number) {
    if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    if (Expenditure row; format::read_whole_numbers(line, row)) {
      rows.push_back(row);
    } else if (line.find_first_of("0123456789") != std::string::npos) {
      throw Error(Error::Kind::kInput,
                  "line " + std::to_string(number) + " of the history \"" + path +
                      "\" is not VID, Day, XWay, Tolls: " + format::excerpt(line));
    }
  }
  if (!file.eof()) {
    throw Error(Error::Kind::kNotFound,
                "cannot read the history \"" + path + "\": " + std::strerror(errno));
  }
  if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
  return rows;
}

class Accounts : public Stage {
 public:
  Accounts(const std::string& history, Tally& tally) : tally_(tally) {
    if (!history.empty()) history_ = read_history(history);
  }

  ReadingBatch answer(const ReadingBatch& batch) override {
    for (std::size_t i = 0; i < batch.size(); ++i) take(batch[i]);
    return answers_.take();
  }

 private:
  using Ledger = absl::flat_hash_map<std::int32_t, double>;

  Ledger& ledger_of(std::int32_t vid) {
    return ledgers_[static_cast<std::uint32_t>(vid) % ledgers_.size()];
  }

  void take(const Reading& reading) {
    const Value topic = reading.attributes.find("topic").value_or(Null());
    if (topic == Value(kChargeTopic)) {
      const std::int32_t vid = Fields(reading.attributes).vid;
      if (std::isfinite(reading.value)) ledger_of(vid)[vid] += reading.value;
    } else if (topic == Value(format::kBalanceQuestion)) {
      const Fields question(reading.attributes);
      const Ledger& ledger = ledger_of(question.vid);
      const auto found = ledger.find(question.vid);
      answer(reading, question, "balance", found != ledger.end() ? found->second : 0);
    } else if (topic == Value(format::kExpenditureQuestion)) {
      const Fields question(reading.attributes);
      answer(reading, question, "expenditure", spent(question, reading.source));
    } else if (topic == Value(format::kPositionTopic)) {
      throw Error(Error::Kind::kSetting,
                  "role=accounts follows the tolls. Write ldvtoll ! ldvtoll role=accounts.");
    } else {
      answers_.pass_on(reading);
    }
  }

  double spent(const Fields& question, std::string_view expressway) {
    if (history_.empty()) {
      tally_.drop("no-history", [] { return "a day's expenditure is 0, since history is unset."; });
    }
    const std::int32_t xway = whole_number(parse_number(expressway).value_or(-1));
    double sum = 0;
    for (auto row = std::ranges::lower_bound(history_, Expenditure{question.vid, question.day, -1});
         row != history_.end() && (*row)[0] == question.vid && (*row)[1] == question.day; ++row) {
      if ((*row)[2] == xway) sum += (*row)[3];
    }
    return sum;
  }

  void answer(const Reading& reading, const Fields& question, const char* topic, double amount) {
    answers_.add(reading, topic, amount, {{"vid", question.vid}, {"qid", question.qid}});
  }

  Tally& tally_;
  std::array<Ledger, 256> ledgers_;   // One table would take seconds to grow.
  std::vector<Expenditure> history_;  // Sorted.
  Answers answers_;
};

}  // namespace

std::unique_ptr<Stage> make_accounts(const std::string& history, Tally& tally) {
  return std::make_unique<Accounts>(history, tally);
}

}  // namespace ldv::linear_road
