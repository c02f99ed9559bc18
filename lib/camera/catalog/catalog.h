// Reads the cameras out of a catalogue by what it holds, whoever published it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "camera/catalog/paging.h"
#include "camera/entry.h"
#include "core/counter.h"

namespace ldv::camera {

// The fields that hold each thing. An empty one is found from the data.
struct FieldNames {
  std::string id_field;
  std::string url_field;
  std::string name_field;
  std::string lat_field;
  std::string lon_field;
};

struct CatalogOptions : FieldNames {
  std::string encoding;  // As in format::TextOptions.
  std::string url_template;
  std::string where;
  bool in_service_only = false;
  // Separated by commas, or "*". A fetched catalogue may name them wherever they are, and they are
  // sent the user's login and headers.
  std::string trusted_hosts;
};

// Where a catalogue came from.
struct Origin {
  std::string location;
  http::Reach reach = http::Reach::kMachine;  // Of its server.
  std::string server;                         // That the user named, if it redirected to another.
  FetchPage fetch_page;                       // Null for a file.
};

// Something that was left out or guessed.
struct Note {
  Counter cause;
  std::string text;
};

// The fields that the cameras' addresses were chosen from, if there were several.
struct UrlChoice {
  struct Field {
    std::string name;
    std::vector<Entry> samples;  // A few cameras, with the address that it gives them.
  };

  std::vector<Field> fields;  // The chosen one first.
  bool in_doubt = false;
};

struct Catalog {
  std::vector<Entry> entries;
  std::vector<Note> notes;
  std::string fields;  // Their names, for a message.
  // The one chosen, or empty if ids were made. Pass it to the next reading, so that ids do not
  // change with the data.
  std::optional<std::string> id_field;
  UrlChoice url_choice;
  bool is_paged = false;  // Then it may change while its first page does not.
};

// Throws if there is no camera in it, before `where` is applied.
Catalog read_catalog(std::string_view bytes, const Origin& origin, const CatalogOptions& given,
                     const std::optional<std::string>& earlier_id = {});

// A camera that is known only by its address.
Entry entry_of_uri(const std::string& uri, const std::string& id = {});

// `catalogue "NAME"`, with no secret in it.
std::string catalog_title(const std::string& location);

}  // namespace ldv::camera
