// Gathers what many parsers read into one stream.
#pragma once

#include "format/output.h"
#include "view/error.h"
#include "view/readings.h"

namespace ldv::intake {

// The most that a client may send without completing a reading, and the largest POST.
inline constexpr std::size_t kMaxMessageBytes = 16U << 20U;

// Copies readings into `readings`, so that a source has one id whoever sends it.
inline format::Receiver gather_into(ReadingsBuilder& readings) {
  return {
      [&readings](const ReadingBatch& batch) {
        for (std::size_t i = 0; i < batch.size(); ++i) readings.add(batch[i]);
      },
      [](const ViewBatch&) {
        throw Error(Error::Kind::kInput,
                    "the input holds a view, not readings. Receive a view with ldvparse.");
      },
  };
}

}  // namespace ldv::intake
