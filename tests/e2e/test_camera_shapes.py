"""The same made-up cameras, in the shapes that road authorities and data portals publish."""

import json
import math
from collections import namedtuple

import pytest

from launch import BUILD, run

Camera = namedtuple("Camera", "n id name lat lon url")
HOST = "http://127.0.0.1:9"
STREETS = ["Elm St at 1st Ave", "Oak St at Mill Rd", "Harbour Bridge north", "Ring Road exit 4"]
CAMERAS = [Camera(n, str(701 + 7 * n), name, round(47.51234 + n / 50, 5),
                  round(8.31234 - n / 70, 5),
                  f"{HOST}/p/{701 + 7 * n}.jpg") for n, name in enumerate(STREETS)]
SHAPES = {}


def shape(url=lambda c: c.url, named=True, ids=True):
    """Registers a function from cameras to a document, with what is to be found in it."""
    return lambda write: SHAPES.setdefault(write.__name__, (write, url, named, ids))


def point(c):
    return {"type": "Point", "coordinates": [c.lon, c.lat]}


def mercator(c):
    return [math.radians(c.lon) * 6378137, math.asinh(math.tan(math.radians(c.lat))) * 6378137]


def features(cameras, properties, geometry=point, **more):
    return {"type": "FeatureCollection", **more, "features": [
        {"type": "Feature", "geometry": geometry(c), "properties": properties(c)} for c in cameras]}


def each(cameras, text):
    return "".join(text.format(c=c, host=HOST) for c in cameras)


@shape(url=lambda c: f"{HOST}/map/Cctv/{c.id}")
def views_within_sites(cameras):
    return [{"Id": c.n + 1, "Source": "RWIS", "SourceId": f"s{c.n}", "Roadway": "QEW",
             "Latitude": c.lat, "Longitude": c.lon, "Location": c.name,
             "Views": [{"Id": int(c.id), "Url": f"{HOST}/map/Cctv/{c.id}", "Status": "Enabled",
                        "Description": "Looking down"}]} for c in cameras]


@shape(url=lambda c: f"{HOST}/api/cameras/{c.id}/image")
def pictures_with_no_extension(cameras):
    return [{"id": c.id, "name": c.name, "latitude": c.lat, "longitude": c.lon, "isOnline": "true",
             "url": f"{HOST}/api/cameras/{c.id}", "imageUrl": f"{HOST}/api/cameras/{c.id}/image"}
            for c in cameras]


@shape()
def geojson_whose_url_is_a_link(cameras):
    return features(cameras, lambda c: {
        "id": int(c.id), "url": f"{HOST}/v1/webcams/{c.id}", "description": c.name,
        "postcode": str(4000 + c.n), "image_url": c.url},
                    rights={"owner": HOST, "logo": HOST + "/l.png"})


@shape()
def geojson_in_web_mercator(cameras):
    return features(cameras, lambda c: {"ID": c.id, "TITLE": c.name, "href": c.url},
                    lambda c: {"type": "Point", "coordinates": mercator(c)},
                    crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}})


@shape()
def geojson_with_multipoints(cameras):
    return features(cameras, lambda c: {"ID": c.id, "TITLE": c.name, "href": c.url},
                    lambda c: {"type": "MultiPoint", "coordinates": [[c.lon, c.lat]]})


@shape()
def geojson_in_french_with_reference_views(cameras):
    return features(cameras, lambda c: {
        "nid": 90 + c.n, "id-camera": c.id, "id-arrondissement": 3 + c.n, "titre": c.name,
        "url": f"{HOST}/camera/{c.id}", "url-image-direction-nord": f"{HOST}/n/{c.id}.jpg",
        "url-image-en-direct": c.url})


@shape()
def arcgis_with_a_page_beside_the_picture(cameras):
    return {"objectIdFieldName": "OBJECTID", "spatialReference": {"wkid": 4326}, "features": [
        {"attributes": {"OBJECTID": c.n + 1, "CameraNumber": c.id, "CameraLocation": c.name,
                        "ImgPath": f"{HOST}/showCamera?id={c.id}", "SnapShot": c.url},
         "geometry": {"x": c.lon, "y": c.lat}} for c in cameras]}


@shape()
def two_geometries_as_text(cameras):
    return {"RESPONSE": {"RESULT": [{"Camera": [
        {"Active": True, "IconId": "camera", "Id": c.id, "Name": c.name, "PhotoUrl": c.url,
         "PhotoTime": f"2026-01-01T10:0{c.n}:00", "Geometry": {
             "SWEREF99TM": f"POINT ({674130.5 + c.n} 6579686.2)",
             "WGS84": f"POINT ({c.lon} {c.lat})"}}
        for c in cameras]}]}}


@shape()
def numbers_as_text(cameras):
    return {"webcam": [{"extent": f"{c.lon},{c.lat},{c.lon},{c.lat}", "identifier": c.id,
                        "point": f"{c.lon},{c.lat}", "icon": "webcam", "title": c.name,
                        "footer": [],
                        "coordinate": {"lat": str(c.lat), "long": str(c.lon)}, "imageurl": c.url,
                        "linkurl": f"{HOST}/player.html?cam={c.id}"} for c in cameras]}


@shape(ids=False)
def links_as_objects(cameras):
    return [{"camera_url": {"url": c.url, "description": f"Camera {c.n}"}, "quadrant": "NE",
             "camera_location": c.name, "point": point(c)} for c in cameras]


@shape()
def rows_as_arrays_with_described_columns(cameras):
    names = [":sid", "camera_id", "location_name", "screenshot_address", "location"]
    return {"meta": {"view": {"name": "Cameras", "attributionLink": HOST, "columns": [
        {"id": i, "name": name.replace("_", " "), "fieldName": name} for i,
        name in enumerate(names)]}},
        "data": [[f"row-{c.n}", c.id, c.name, c.url, f"POINT ({c.lon} {c.lat})"] for c in cameras]}


@shape()
def rows_as_arrays_with_listed_fields(cameras):
    return {"fields": [{"type": "text", "id": name}
                       for name in ("id", "name", "lon", "lat", "image")],
            "records": [[c.id, c.name, c.lon, c.lat, c.url] for c in cameras]}


@shape()
def rows_as_arrays_under_a_header(cameras):
    return {"range": "A1:E9", "values": [["id", "name", "lon", "lat", "image"],
                                         *([c.id, c.name, c.lon, c.lat, c.url] for c in cameras)]}


@shape(ids=False)
def rows_as_arrays_with_no_names(cameras):
    return [[c.lat, c.lon, c.name, c.url] for c in cameras]


@shape()
def a_datastore(cameras):
    return {"help": HOST + "/help", "success": True, "result": {
        "fields": [{"id": "_id", "type": "int"}], "_links": {"next": "/api?offset=100"},
        "records": [{"_id": c.n + 1, "REC_ID": c.id, "NAME": c.name, "IMAGEURL": c.url,
                     "REFURL1": f"{HOST}/c/{c.id}n.jpg", "geometry": json.dumps(point(c))}
                    for c in cameras]}}


@shape()
def a_portal_with_the_latitude_first(cameras):
    return {"nhits": 4, "records": [
        {"datasetid": "cams", "recordid": f"{c.n:040x}", "geometry": point(c), "fields": {
            "geo_point_2d": [c.lat, c.lon], "id": c.id, "libelle": c.name, "url": c.url}}
        for c in cameras]}


@shape()
def small_and_large_views_beside_links(cameras):
    return {"links": [{"href": HOST + "/api", "rel": "self"}], "results": [
        {"links": [{"href": f"{HOST}/api/cameras/{c.id}", "rel": "self"}], "id": c.id,
         "latitude": c.lat, "longitude": c.lon, "location": c.name, "cameraViews": [
             {"direction": "PTZ", "smallUrl": f"{HOST}/s/{c.id}.jpg", "largeUrl": c.url}]}
        for c in cameras]}


@shape()
def names_in_capitals_run_together(cameras):
    return {"UpdateInterval": 86400, "CCTVs": [
        {"CCTVID": c.id, "LinkID": f"60{c.n}", "VideoStreamURL": f"{HOST}/mjpeg/{c.id}",
         "VideoImageURL": c.url, "PositionLon": c.lon, "PositionLat": c.lat,
         "SurveillanceDescription": c.name, "RoadName": "Route 1"} for c in cameras]}


@shape(url=lambda c: f"{HOST}/{c.id}/aBcD", ids=False)
def names_in_lower_case_run_together(cameras):
    return {"response": {"coordtype": 1, "data": [
        {"coordx": c.lon, "coordy": c.lat, "cctvformat": "HLS", "cctvname": c.name,
         "cctvurl": f"{HOST}/{c.id}/aBcD"} for c in cameras]}}


@shape(ids=False, named=False)
def icelandic(cameras):
    return [{"Myndavel": c.name, "Slod": c.url, "PntX": 380123.0 + c.n, "PntY": 390456.0,
             "Breidd": c.lat, "Lengd": c.lon} for c in cameras]


@shape(ids=False)
def each_record_in_a_wrapper(cameras):
    return {"data": [{"cctv": {
        "index": str(c.n + 1), "location": {"locationName": c.name, "longitude": str(c.lon),
                                            "latitude": str(c.lat), "nearbyPlace": "Town"},
        "imageData": {"streamingVideoURL": f"{HOST}/{c.id}.m3u8", "static": {
            "currentImageURL": c.url, "referenceImage1UpdateAgoURL": f"{HOST}/{c.id}-1.jpg"}}}}
        for c in cameras]}


@shape()
def map_nodes_with_tags(cameras):
    return {"version": 0.6, "elements": [
        {"type": "node", "id": int(c.id), "lat": c.lat, "lon": c.lon,
         "tags": {"name": c.name, "contact:webcam": c.url, "website": f"{HOST}/{c.n}"}}
        for c in cameras]}


@shape()
def sizes_of_current_and_daylight_pictures(cameras):
    def sizes(folder, c):
        return {size: f"{HOST}/{folder}/{size}/{c.id}.jpg" for size in ("icon", "thumbnail")}

    return {"total": 4, "webcams": [
        {"webcamId": int(c.id), "title": c.name, "viewCount": 10 + c.n,
         "images": {"daylight": sizes("d", c) | {"preview": f"{HOST}/d/{c.id}.jpg"},
                    "current": sizes("c", c) | {"preview": c.url}},
         "location": {"city": "Town", "latitude": c.lat, "longitude": c.lon}} for c in cameras]}


@shape()
def a_graph_of_edges(cameras):
    return {"data": {"cameras": {"edges": [{"cursor": f"c{c.n}", "node": {
        "id": c.id, "title": c.name, "position": {"lng": c.lon, "lat": c.lat},
        "still": {"src": c.url}}} for c in cameras]}}}


@shape()
def cameras_beside_more_signs(cameras):
    return {"signs": [{"id": f"s{n}", "lat": 1.5, "lon": 2.5, "icon": f"{HOST}/s{n}.png",
                       "link": f"{HOST}/signs/{n}"} for n in range(40)],
            "cameras": [{"id": c.id, "name": c.name, "lat": c.lat, "lon": c.lon, "img": c.url}
                        for c in cameras]}


@shape()
def a_script_that_assigns_the_list(cameras):
    return "var cameras = %s;\n" % json.dumps(
        [{"id": c.id, "name": c.name, "lat": c.lat, "lng": c.lon, "img": c.url} for c in cameras])


@shape()
def a_script_that_calls_back(cameras):
    return "jsonCallback(%s);" % json.dumps({"Data": [
        {"Number": c.id, "Name": c.name, "Latitude": c.lat, "Longitude": c.lon, "Image": c.url}
        for c in cameras]})


@shape()
def xml_with_a_route_in_each_record(cameras):
    return "<response>%s</response>" % each(cameras, """<camera><id>{c.id}</id>
        <imageUrl>{c.url}</imageUrl><journey><id>9{c.n}</id><name>SH1</name><endLatitude>40.1234
        </endLatitude><endLongitude>9.1234</endLongitude></journey><latitude>{c.lat}</latitude>
        <longitude>{c.lon}</longitude><name>{c.name}</name><thumbUrl>{host}/t/{c.id}.jpg</thumbUrl>
        <viewUrl>{host}/view/{c.id}</viewUrl></camera>""")


@shape()
def xml_with_a_grid_beside_degrees(cameras):
    return "<image-list>%s</image-list>" % each(cameras, """<image><key>{c.id}</key>
        <description>{c.name}</description><easting>83{c.n}549.0</easting>
        <northing>812187.0</northing>
        <latitude>{c.lat}</latitude><longitude>{c.lon}</longitude><url>{c.url}</url></image>""")


@shape()
def datex(cameras):
    return '<d:d2LogicalModel xmlns:d="urn:d"><d:list>%s</d:list></d:d2LogicalModel>' % each(
        cameras,
        """<d:cctvCameraMetadataRecord id="{c.id}" version="1"><d:cctvCameraSiteLocalDescription>
        <d:values><d:value lang="en">{c.name}</d:value></d:values>
        </d:cctvCameraSiteLocalDescription>
        <d:cctvCameraLocation><d:pointCoordinates><d:latitude>{c.lat}</d:latitude>
        <d:longitude>{c.lon}
        </d:longitude></d:pointCoordinates></d:cctvCameraLocation><d:cctvStillImageService>
        <d:stillImageUrl><d:urlLinkAddress>{c.url}</d:urlLinkAddress></d:stillImageUrl>
        </d:cctvStillImageService></d:cctvCameraMetadataRecord>""")


@shape()
def xml_in_millionths_of_a_degree(cameras):
    return "<inventory>%s</inventory>" % "".join(
        f"<cctv><device-id>{c.id}</device-id><device-name>{c.name}</device-name><device-location>"
        f"<latitude>{c.lat * 1e6:.0f}</latitude><longitude>{c.lon * 1e6:.0f}</longitude>"
        f"</device-location><cctv-url>{c.url}</cctv-url></cctv>" for c in cameras)


@shape()
def xml_of_attributes(cameras):
    return "<markers>%s</markers>" % each(
        cameras, '<marker id="{c.id}" label="{c.name}" lat="{c.lat}" lng="{c.lon}" src="{c.url}"/>')


@shape()
def gml(cameras):
    return '<w:FeatureCollection xmlns:w="urn:w" xmlns:g="urn:g">%s</w:FeatureCollection>' % each(
        cameras,
        """<w:member><w:camera g:id="{c.id}"><w:geom><g:Point srsName="urn:ogc:def:crs:EPSG::4326">
        <g:pos>{c.lat} {c.lon}</g:pos></g:Point></w:geom><w:name>{c.name}</w:name>
        <w:picture>{c.url}</w:picture></w:camera></w:member>""")


@shape()
def georss(cameras):
    return ('<rss xmlns:georss="urn:g"><channel><title>Cameras</title>'
            '<image><url>%s/l.png</url></image>'
            '%s</channel></rss>') % (HOST, each(cameras,
                                                """<item><guid>{c.id}</guid><title>{c.name}</title>
        <link>{host}/cameras/{c.id}</link><description>&lt;img src="{c.url}"/&gt;</description>
        <georss:point>{c.lat} {c.lon}</georss:point></item>"""))


@shape()
def kml_with_extended_data(cameras):
    return "<kml><Document>%s</Document></kml>" % each(cameras, """<Placemark>
        <description>&lt;div align=center&gt;&lt;img src={c.url} width=300&gt;&lt;/div&gt;
        </description>
        <ExtendedData><Data name="Numero"><Value>{c.id}</Value></Data><Data name="Nombre">
        <Value>{c.name}</Value></Data></ExtendedData>
        <Point><coordinates>{c.lon},{c.lat},10 </coordinates>
        </Point></Placemark>""")


@shape()
def kml_with_a_schema(cameras):
    return "<kml><Document><Folder>%s</Folder></Document></kml>" % each(cameras, """<Placemark>
        <name>{c.name}</name>
        <Style><IconStyle><Icon><href>{host}/{c.n}.png</href></Icon></IconStyle></Style>
        <LookAt><longitude>8.1234</longitude><latitude>47.1234</latitude></LookAt>
        <ExtendedData><SchemaData schemaUrl="#s"><SimpleData name="CAM_ID">{c.id}</SimpleData>
        <SimpleData name="LINK">{c.url}</SimpleData></SchemaData></ExtendedData>
        <Point><coordinates>{c.lon}, {c.lat}</coordinates></Point></Placemark>""")


@shape()
def csv_with_many_links(cameras):
    links = "links_page,links_imageThumbnail,links_imageDisplay"
    return f"{links},id,camName,credit,latitude,longitude\n" + each(
        cameras,
        '{host}/{c.id}.html,{host}/t/{c.id}.jpg,{c.url},{c.id},{c.name},"<a href=""{host}"">'
        '<img src=""{host}/c.jpg""></a>",{c.lat},{c.lon}\n')


@shape()
def csv_whose_url_is_a_page(cameras):
    return "id,name,url,snapshot,X,Y\n" + each(
        cameras, "{c.id},{c.name},{host}/cameras/{c.id},{c.url},{c.lon},{c.lat}\n")


@shape()
def csv_with_a_position_in_brackets(cameras):
    return "Camera ID\tLocation Name\tScreenshot Address\tLocation\n" + each(
        cameras, "{c.id}\t{c.name}\t{c.url}\t({c.lat}, {c.lon})\n")


@shape()
def csv_in_degrees_minutes_and_seconds(cameras):
    def angle(degrees, side):
        return f"{int(degrees)}°{int(degrees * 60 % 60)}'{degrees * 3600 % 60:.2f}″{side}"

    return "No;Name;Lat;Long;Picture\n" + "".join(
        f"{c.id};{c.name};{angle(c.lat, 'N')};{angle(c.lon, 'E')};{c.url}\n" for c in cameras)


def listed(folder, document):
    path = folder / "catalogue"
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    result = run([BUILD / "tools/ldv", "cameras", "list", path])
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


@pytest.mark.parametrize("count", [1, len(CAMERAS)])
@pytest.mark.parametrize("name", SHAPES)
def test_a_shape(tmp_path, name, count):
    write, url, named, ids = SHAPES[name]
    if (name, count) == ("cameras_beside_more_signs", 1):
        count = 2
    cameras = CAMERAS[:count]
    found, _ = listed(tmp_path, write(cameras))
    assert [f["url"] for f in found] == [url(c) for c in cameras]
    assert [(f["lat"], f["lon"]) for f in found] == [pytest.approx((c.lat, c.lon), abs=1e-5)
                                                     for c in cameras]
    assert len({f["id"] for f in found}) == count
    if count > 1:
        assert not ids or [f["id"] for f in found] == [c.id for c in cameras]
        assert not named or [f["name"] for f in found] == [c.name for c in cameras]


def test_a_bare_list_of_addresses(tmp_path):
    found, _ = listed(tmp_path, each(CAMERAS, "{c.url}\n"))
    assert [(f["id"], f["url"]) for f in found] == [(c.id, c.url) for c in CAMERAS]
    assert listed(tmp_path, [c.url for c in CAMERAS])[0] == found


def test_a_date_is_no_id_however_unique(tmp_path):
    rows = "".join(f"2020-07-{day:02},{HOST}/c{day}.jpg\n" for day in range(1, 31))
    found, _ = listed(tmp_path, "checked,picture\n" + rows)
    assert [f["id"] for f in found] == [f"c{day}" for day in range(1, 31)]


def test_one_page_of_a_longer_list_is_said_to_be_one(tmp_path):
    page = features(CAMERAS, lambda c: {"image": c.url}, exceededTransferLimit=True)
    assert "only a part" in listed(tmp_path, page)[1]
