#include "camera/catalog/catalog.h"

#include <algorithm>
#include <random>

#include "tests/support/test.h"

namespace ldv::camera {
namespace {

using Lines = std::vector<std::string>;

std::string attribute(const Entry& entry, std::string_view name) {
  return to_text(entry.camera->attributes.view().find(name).value_or(Null()));
}

Catalog read(std::string_view text, const CatalogOptions& options = {}) {
  return read_catalog(text, {.location = "lists/cameras"}, options);
}

Lines lines(const Catalog& catalog) {
  Lines result;
  for (const Entry& entry : catalog.entries) {
    result.push_back(entry.camera->id + '|' + entry.location + '|' + attribute(entry, "name") +
                     '|' + attribute(entry, "lat") + '|' + attribute(entry, "lon"));
  }
  return result;
}

TEST(our_own_csv) {
  const Catalog catalog = read(
      "id,url,name,lat,lon,interval,zones,mask,city,lanes,status,photo,user,password\n"
      "007,stills/a,Bridge,47.5,-122.25,5,\"n:0,0,1,0,1,1\",m.png,Seattle,4,new,http://h.example/"
      "p.jpg,u,p\n"
      "b,rtsp://h.example/b,,,,,,,,,,,,\n");
  EXPECT_EQ(lines(catalog),
            Lines{"007|lists/stills/a|Bridge|47.5|-122.25", "b|rtsp://h.example/b|||"});
  const Entry& first = catalog.entries[0];
  EXPECT_EQ(first.interval, 5 * kSecond);
  EXPECT_EQ(first.camera->zones, "n:0,0,1,0,1,1");
  EXPECT_EQ(first.camera->mask, "lists/m.png");
  EXPECT(first.login == http::Login{"u", "p"});
  EXPECT(first.camera->attributes.view().find("lanes") == Value(4.0));
  EXPECT_EQ(attribute(first, "catalog.status"), "new");
  EXPECT_EQ(attribute(first, "password"), "");
  EXPECT(catalog.entries[1].camera->attributes.view().empty());
  EXPECT(catalog.notes.empty());
}

TEST(the_same_cameras_in_every_shape) {
  const std::vector<std::string> shapes = {
      ("Cameras of the county\n\nKamera-Nr;Titel;Name;Breite;Länge;Bild\n"
       "a1;x;Elm St;47,5;-122,25;http://h.example/a.jpg\n"
       "b2;x;Oak St;47,75;-122,5;http://h.example/b.jpg\n"),
      R"({"data":{"a1":{"title":"Elm St","at":"47.5,-122.25","still":"http://h.example/a.jpg"},
                  "b2":{"title":"Oak St","at":"47.75,-122.5","still":"http://h.example/b.jpg"}}})",
      R"j({"cam_id":"a1","label":"Elm St","geom":"POINT (-122.25 47.5)","u":"http://h.example/a.jpg"}
         {"cam_id":"b2","label":"Oak St","geom":"POINT (-122.5 47.75)","u":"http://h.example/b.jpg"})j",
      R"([{"id":"a1","commonName":"Elm St","lat":47.5,"lon":-122.25,"url":"/Place/a1","more":[
           {"key":"videoUrl","value":"http://h.example/a.mp4"},{"key":"imageUrl","value":"http://h.example/a.jpg"}]},
          {"id":"b2","commonName":"Oak St","lat":47.75,"lon":-122.5,"url":"/Place/b2","more":[
           {"key":"videoUrl","value":"http://h.example/b.mp4"},{"key":"imageUrl","value":"http://h.example/b.jpg"}]}])",
      R"([{"id":"a1","name":"Elm St","x":-122.25,"y":47.5,"media":[{"src":"http://h.example/thumb/a.jpg"},
           {"src":"http://h.example/a.jpg"},{"src":"http://h.example/a.m3u8"}]},
          {"id":"b2","name":"Oak St","x":-122.5,"y":47.75,"media":[{"src":"http://h.example/b.jpg"}]}])",
      R"(<r><cam id="a1" lat="47.5" lng="-122.25"><name>Elm St</name><icon>http://h.example/1.png</icon>
           <page>http://h.example/a</page><thumbnail>http://h.example/1.jpg</thumbnail><full>http://h.example/a.jpg</full></cam>
         <cam id="b2" lat="47.75" lng="-122.5"><name>Oak St</name><icon>http://h.example/2.png</icon>
           <page>http://h.example/b</page><thumbnail>http://h.example/2.jpg</thumbnail><full>http://h.example/b.jpg</full></cam></r>)",
      R"(<kml><Document><Placemark id="a1"><name>Elm St</name><Point><coordinates>-122.25,47.5,0</coordinates></Point>
           <description><![CDATA[<img src="http://h.example/logo.png"><IMG SRC='http://h.example/a.jpg'>]]></description></Placemark>
         <Folder><name>North</name><Folder><Placemark id="b2"><name>Oak St</name><Point><coordinates>-122.5,47.75</coordinates></Point>
           <description>See http://h.example/b.jpg now</description></Placemark></Folder></Folder></Document></kml>)",
      R"({"spatialReference":{"wkid":102100},"features":[
          {"attributes":{"OBJECTID":1,"SITE_ID":"a1","LOCATION":"Elm St","LINK":"http://h.example/a.jpg"},
           "geometry":{"x":-13608807.7495,"y":6024072.1194}},
          {"attributes":{"OBJECTID":2,"SITE_ID":"b2","LOCATION":"Oak St","LINK":"http://h.example/b.jpg"},
           "geometry":{"x":-13636637.6222,"y":6065364.0616}}]})",
  };
  for (const std::string& shape : shapes) {
    test::set_context(shape);
    EXPECT_EQ(lines(read(shape)), Lines{"a1|http://h.example/a.jpg|Elm St|47.5|-122.25",
                                        "b2|http://h.example/b.jpg|Oak St|47.75|-122.5"});
  }
}

TEST(a_record_with_no_still_gives_its_stream_and_one_with_neither_a_note) {
  const Catalog catalog =
      read(R"([{"hls":"http://h.example/a.m3u8","image":"http://h.example/a.jpg"},
                                   {"hls":"http://h.example/b.m3u8","image":null}, {"image":"N/A"}])");
  EXPECT_EQ(lines(catalog), Lines{"a|http://h.example/a.jpg|||", "b|http://h.example/b.m3u8|||"});
  EXPECT(catalog.notes.at(0).text.ends_with("record 3 has no usable URL; it is left out"));
}

TEST(made_ids_outlast_reordering_and_renamed_pictures) {
  const auto ids = [](const std::string& first, const std::string& second) {
    const Catalog catalog = read("image,lat,lon\n" + first + '\n' + second);
    return Lines{catalog.entries.at(0).camera->id, catalog.entries.at(1).camera->id};
  };
  const Lines before = ids("http://h.example/0a1b2c3d-0001-4a4a.jpg,1.5,2",
                           "http://h.example/0a1b2c3d-0002-4a4a.jpg,3.5,4");
  EXPECT(before[0] != before[1]);
  EXPECT_EQ(ids("http://h.example/ffffffff-0003-4a4a.jpg,3.5,4",
                "http://h.example/ffffffff-0004-4a4a.jpg,1.5,2"),
            Lines{before[1], before[0]});
}

TEST(a_repeated_id_is_made_unique_with_a_note) {
  const Catalog catalog = read("id,url\na,x\na,y\nb,z\n");
  EXPECT(catalog.entries[0].camera->id != catalog.entries[1].camera->id);
  EXPECT_EQ(catalog.entries[2].camera->id, "b");
  EXPECT_EQ(catalog.notes.at(0).cause, Counter("repeated-id"));
}

TEST(values_that_make_no_sense_are_noted_and_ignored) {
  const Catalog catalog = read("id,url,lat,lon,interval\na,x,47.5,(122.3),soon\n");
  EXPECT_EQ(lines(catalog), Lines{"a|lists/x|||"});
  EXPECT(catalog.notes.at(0).text.find("line 2 has the position") != std::string::npos);
  EXPECT(catalog.notes.at(1).text.find("line 2 has interval \"soon\"") != std::string::npos);
}

TEST(a_document_may_be_pasted_with_a_fence_or_a_comment) {
  EXPECT_EQ(lines(read("```json\n// mine\n[{\"id\":7,\n\"u\":\"http://h.example/a.jpg\"}]\n```")),
            Lines{"7|http://h.example/a.jpg|||"});
}

TEST(a_reload_keeps_the_id_field) {
  const Catalog first = read("site_id,image\ns,http://h.example/a.jpg\n");
  const Catalog next =
      read_catalog("camera_id,site_id,image\n1,s,http://h.example/a.jpg\n", {}, {}, first.id_field);
  EXPECT_EQ(next.entries.at(0).camera->id, "s");
}

TEST(the_user_may_choose_every_field_and_the_cameras) {
  const std::string text =
      "id,k,t,p,q,file,image\n1,a,A,10,20,x "
      "y,http://h.example/1.jpg\n2,b,B,11,21,z,http://h.example/2.jpg\n";
  CatalogOptions options{{.id_field = "k", .name_field = "T", .lat_field = "q", .lon_field = "p"}};
  options.url_template = "http://h.example/{file}.jpg";
  options.where = "lat < 21 AND id = 'a'";
  EXPECT_EQ(lines(read(text, options)), Lines{"a|http://h.example/x%20y.jpg|A|20|10"});
  EXPECT_EQ(read(text, {{.url_field = "file"}}).entries[1].location, "lists/z");
  EXPECT_ERROR(read(text, {{.id_field = "kk"}}),
               "no field \"kk\", which id-field names. Its fields are id, k,");
}

TEST(what_is_no_catalogue_is_refused_with_the_cause) {
  EXPECT_ERROR(read("id,name\na,b\n"), "\"lists/cameras\" has no URL column");
  EXPECT_ERROR(read(R"([{"n":1,"file":"a.jpg"}])"), "set url-template=https://HOST/PATH/{file}");
  EXPECT_ERROR(read("id,url\n"), "lists no cameras");
  EXPECT_ERROR(read(" \n"), "is empty");
  EXPECT_ERROR(read("<!DOCTYPE html><p>"), "is a web page");
  EXPECT_ERROR(read("PK\3\4"), "is compressed");
  EXPECT_ERROR(read("[{\"a\":"), "JSON");
}

TEST(a_fetched_catalogue_names_no_file_and_nothing_more_private) {
  const std::string text =
      "id,url,mask\nown,a.jpg,m.png\nother,https://b.example/b.jpg,\nfile,file:///a.jpg,\n"
      "lan,http://192.168.0.9/a.jpg,\nhere,rtsp://localhost/a,\n";
  const Origin origin{"https://a.example/x/list.csv", http::Reach::kPublic};
  const Catalog catalog = read_catalog(text, origin, {});
  EXPECT_EQ(lines(catalog),
            Lines{"own|https://a.example/x/a.jpg|||", "other|https://b.example/b.jpg|||"});
  EXPECT_EQ(catalog.entries[0].camera->mask, "");
  EXPECT(catalog.entries[0].trusted && !catalog.entries[1].trusted);
  EXPECT_EQ(catalog.entries[1].reach, http::Reach::kPublic);
  EXPECT(catalog.notes.at(0).text.ends_with("(and 2 more like it)"));

  const Catalog allowed = read_catalog(text, origin, {.trusted_hosts = "b.example, 192.168.0.9"});
  EXPECT_EQ(allowed.entries.size(), 3U);
  EXPECT(allowed.entries[1].trusted);
}

TEST(a_fetched_catalogue_may_give_paths_on_its_own_server) {
  const Catalog catalog = read_catalog(
      R"j([{"Seen":"/Date(1)/","Lat":47.5,"Lon":8.5,"Views":[{"Id":1,"Url":"/map/Cctv/1"},
                                                           {"Id":2,"Url":"../cctv.php?c=2"}]},
          {"Seen":"/Date(2)/","Lat":47.25,"Lon":8.25,"Views":[{"Id":3,"Url":"/map/Cctv/3"}]}])j",
      {.location = "https://h.example/api/v2/list"}, {});
  EXPECT_EQ(lines(catalog), Lines{"1|https://h.example/map/Cctv/1||47.5|8.5",
                                  "2|https://h.example/api/cctv.php?c=2||47.5|8.5",
                                  "3|https://h.example/map/Cctv/3||47.25|8.25"});
}

TEST(punctuation_after_a_url_in_a_sentence_is_no_part_of_it) {
  EXPECT_EQ(lines(read("number,camName,caption,camera\n"
                       "1,Elm,Looking north,Camera 1 (http://h.example/1.jpg)\n"
                       "2,Oak,Looking south,See http://h.example/a(2).jpg.\n"
                       "3,Ash,Looking east,[Camera 3](http://h.example/3.jpg)\n")),
            Lines{"1|http://h.example/1.jpg|Elm||", "2|http://h.example/a(2).jpg|Oak||",
                  "3|http://h.example/3.jpg|Ash||"});
}

TEST(a_mile_marker_is_no_icon) {
  EXPECT_EQ(
      lines(read("number,pin,picture\n"
                 "1,http://h.example/marker-1.png,http://h.example/MileMarker12.jpg\n"
                 "2,http://h.example/marker-2.png,http://h.example/mile_marker_14.jpg\n")),
      Lines{"1|http://h.example/MileMarker12.jpg|||", "2|http://h.example/mile_marker_14.jpg|||"});
}

// A JSON list of three records, with each # of `record` replaced by its number.
std::string three(const std::string& record) {
  std::string text;
  for (const char number : {'1', '2', '3'}) {
    text += text.empty() ? '[' : ',';
    std::ranges::replace_copy(record, std::back_inserter(text), '#', number);
  }
  return text + ']';
}

TEST(the_address_among_others_and_whether_it_is_in_doubt) {
  struct Case {
    std::string record;
    std::string location;
    bool in_doubt = false;
  };
  const std::vector<Case> cases = {
      {R"({"Url":"http://h.example/map/Cctv/#","VideoUrl":"http://h.example/#/a.m3u8"})",
       "map/Cctv/1"},
      {R"({"page":"http://h.example/cctv/#","VideoUrl":"http://h.example/#/a.m3u8"})", "1/a.m3u8"},
      {R"({"url":"http://h.example/cameras/#","hls":"http://h.example/#/a.m3u8"})", "1/a.m3u8",
       true},
      {R"({"url":"http://h.example/#.m3u8","videoPreviewUrl":"http://h.example/#.png"})", "1.png"},
      {R"({"url":"http://h.example/#.m3u8","thumbnail":"http://h.example/#.png"})", "1.m3u8"},
      {R"({"url":"http://h.example/#.mpd","other":"http://h.example/#.m3u8"})", "1.m3u8"},
      {R"({"a":"http://h.example/maps/#.png","b":"http://h.example/pictures/#.jpg"})",
       "pictures/1.jpg"},
      {R"({"locatorImage":"http://h.example/#.png","b":"http://h.example/#.m3u8"})", "1.m3u8",
       true},
      {R"({"id":#,"images":["http://h.example/#.jpg","http://h.example/#b.jpg"]})", "1.jpg", true},
      {R"({"html":"<iframe src='http://h.example/camera.aspx?#'></iframe><img src='http://h.example/?#'>"})",
       "?1"},
  };
  for (const Case& one : cases) {
    test::set_context(one.record);
    const Catalog catalog = read(three(one.record));
    EXPECT_EQ(catalog.entries.at(0).location, "http://h.example/" + one.location);
    EXPECT_EQ(catalog.url_choice.in_doubt, one.in_doubt);
    EXPECT_EQ(catalog.notes.size(), one.in_doubt ? 1U : 0U);
  }
}

TEST(what_is_not_read_is_named_and_an_icon_is_never_advised) {
  EXPECT_ERROR(read(three(R"({"u":"mms://h.example/#","IconURL":"images/#.png"})")),
               "\"u\" holds mms:// addresses, which are not read");
  EXPECT_ERROR(read(three(R"({"u":"http://h.example/#/manifest.f4m","p":"images/camera.png"})")),
               "\"u\" holds .f4m addresses");
  EXPECT_ERROR(read("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\na.ts\n"), "is one HLS stream");
}

TEST(a_saved_copy_says_that_its_stills_need_a_base) {
  const std::string text = three(R"({"Url":"/map/Cctv/#","VideoUrl":"http://h.example/#.m3u8"})");
  EXPECT(read(text).notes.at(0).text.ends_with("url-template=https://HOST/PATH/{Url}"));
  EXPECT_EQ(read(text, {.url_template = "http://h.example/{Url}"}).entries[0].location,
            "http://h.example/map/Cctv/1");
}

Lines ids_of(const std::string& text) {
  Lines ids;
  for (const Entry& entry : read(text).entries) ids.push_back(entry.camera->id);
  return ids;
}

TEST(ids_outlast_any_token) {
  constexpr std::string_view kBase64 =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (unsigned seed = 0; seed < 50; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    std::string text = "cctvname,cctvurl\n";
    Lines wanted;
    for (int number = 100; number < 120; ++number) {
      text += "Road,http://h.example/" + wanted.emplace_back(std::to_string(number)) + '/';
      for (int i = 0; i < 64; ++i) text += kBase64[random() % kBase64.size()];
      text += '\n';
    }
    EXPECT_EQ(ids_of(text), wanted);
  }
}

TEST(a_long_name_is_no_token_and_a_version_is_no_part_of_an_id) {
  EXPECT_EQ(ids_of(three(R"({"u":"http://h.example/I5AtMainStreetNorthBoundExit12Cam#.jpg"})"))[0],
            "I5AtMainStreetNorthBoundExit12Cam1");
  EXPECT_EQ(ids_of(three(R"({"name":"Road #","u":"http://h.example/7.jpg?v=51444"})")),
            ids_of(three(R"({"name":"Road #","u":"http://h.example/7.jpg?v=7673"})")));
}

TEST(a_number_that_alone_tells_cameras_apart_is_part_of_their_ids) {
  for (const std::string start :
       {"http://h.example/cam.jpg?1000", "http://h.example/cam.jpg?v=10"}) {
    const auto row = [&](const char* number) { return start + number + '\n'; };
    const Lines all = ids_of("url\n" + row("1") + row("2") + row("3"));
    EXPECT_EQ(ids_of("url\n" + row("2") + row("3")), Lines(all.begin() + 1, all.end()));
  }
  EXPECT_EQ(ids_of("url\nhttp://h.example/cam.jpg?10001\nhttp://h.example/cam.jpg?10002\n")[0],
            "cam-87bef80e");
}

TEST(a_view_with_no_name_has_its_sites) {
  const Catalog catalog = read(three(R"({"name":"Pass #","views":[
      {"name":"North","url":"http://h.example/#n.jpg"},{"url":"http://h.example/#.jpg"}]})"));
  EXPECT_EQ(attribute(catalog.entries.at(0), "name"), "Pass 1 - North");
  EXPECT_EQ(attribute(catalog.entries.at(1), "name"), "Pass 1");
}

TEST(another_place_is_no_spare_for_a_position) {
  const Catalog catalog = read(
      "image,lat,lon,end_latitude,end_longitude\n"
      "http://h.example/a.jpg,47.5,8.5,46.5,8.5\nhttp://h.example/b.jpg,47.25,8.5,46.5,8.5\n"
      "http://h.example/c.jpg,0,0,46.5,8.5\n");
  EXPECT_EQ(attribute(catalog.entries.at(2), "lat"), "");
}

TEST(cameras_out_of_service_are_left_out_when_asked) {
  const std::string text =
      "id,url,IsActive,Disabled,Status,videoDisabled\n"
      "a,x,true,false,Enabled,true\nb,x,FALSE,,,\nc,x,,1,,\nd,x,,,Out of service,\ne,x,,,,\n";
  EXPECT_EQ(read(text).entries.size(), 5U);
  EXPECT_EQ(lines(read(text, {.in_service_only = true})), Lines{"a|lists/x|||", "e|lists/x|||"});
}

}  // namespace
}  // namespace ldv::camera
