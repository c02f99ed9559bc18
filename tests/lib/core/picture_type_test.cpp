#include "core/picture_type.h"

#include "tests/support/test.h"

namespace ldv {
namespace {

TEST(a_picture_is_known_by_its_first_bytes) {
  EXPECT_EQ(picture_type("\xFF\xD8\xFF"), PictureType::kJpeg);
  EXPECT_EQ(picture_type("\x89PNG\r\n"), PictureType::kPng);
  EXPECT_EQ(picture_type("GIF89a"), PictureType::kGif);
  EXPECT_EQ(picture_type("RIFF1234WEBP"), PictureType::kWebp);
  for (const char* other : {"", "RIFF", "RIFF1234AVI ", "<svg>"}) {
    EXPECT_EQ(picture_type(other), PictureType::kNone);
  }
}

}  // namespace
}  // namespace ldv
