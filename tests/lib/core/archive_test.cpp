#include "core/archive.h"

#include "tests/support/test.h"

namespace ldv {
namespace {

using namespace std::string_literals;

TEST(an_archive_is_its_magic_its_version_and_its_values) {
  ArchiveWriter writer({"MAGIC", 2, "a sample"});
  writer.put<std::uint8_t>(7);
  writer.put_bytes("ab");
  const std::string bytes = std::move(writer).finish();
  EXPECT_EQ(bytes, "MAGIC\2\0\0\0\7\2\0\0\0ab"s);

  ArchiveReader reader(bytes, {"MAGIC", 2, "a sample"});
  EXPECT_EQ(reader.get<std::uint8_t>(), 7);
  EXPECT_EQ(reader.get_bytes(), "ab");
  EXPECT_ERROR(reader.get<char>(), "cut short");
  EXPECT_ERROR(ArchiveReader(bytes, {"OTHER", 2, "a sample"}), "it is not a sample");
  EXPECT_ERROR(ArchiveReader(bytes, {"MAGIC", 3, "a sample"}), "of version 2");
}

TEST(a_checksum_finds_a_changed_value) {
  constexpr ArchiveFormat kChecked = {"MAGIC", 1, "a sample", true};
  ArchiveWriter writer(kChecked);
  writer.put('a');
  std::string bytes = std::move(writer).finish();
  EXPECT_EQ(ArchiveReader(bytes, kChecked).get<char>(), 'a');
  bytes[bytes.find('a')] = 'b';
  EXPECT_ERROR(ArchiveReader(bytes, kChecked), "damaged");
}

}  // namespace
}  // namespace ldv
