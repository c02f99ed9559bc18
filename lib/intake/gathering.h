// Gathers what many parsers read into one stream.
#pragma once

#include "core/error.h"
#include "format/output.h"
#include "view/readings.h"

namespace ldv::intake {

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
