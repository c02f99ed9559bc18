"""Catalogues that come a page at a time, from stand-ins that page as each kind of server does."""

import json
import random
from urllib.parse import parse_qsl, urlsplit

import pytest

from camera_server import WORKING, Server, camera, status, watching
from launch import BUILD, run

LDV = BUILD / "tools/ldv"


def records(count, host="http://127.0.0.1:9"):
    return [{"id": f"c{n}", "image": f"{host}/{n}.jpg"} for n in range(count)]


def features(page):
    return [{"type": "Feature", "properties": record} for record in page]


def cut(rows, query, offset, limit, usual):
    """The page, where the next one starts, and whether there is one."""
    first = int(query.get(offset, 0))
    end = first + int(query.get(limit, usual))
    return rows[first:end], end, end < len(rows)


def ogc(rows, query, url):
    page, end, _ = cut(rows, query, "offset", "limit", 10)
    # A server may link on from every page that is not empty.
    links = [{"rel": "next", "type": "text/html", "href": f"{url}?f=html"},
             {"rel": "next", "type": "application/geo+json", "href": f"{url}?offset={end}"}]
    return {"type": "FeatureCollection", "features": features(page),
            "links": [{"rel": "self", "href": url}] + (links if page else [])}


def odata(rows, query, url):
    page, end, more = cut(rows, query, "$skiptoken", "$top", 8)
    return {"value": page} | ({"@odata.nextLink": f"list?$skiptoken={end}"} if more else {})


def older_odata(rows, query, url):
    page, end, more = cut(rows, query, "$skiptoken", "$top", 8)
    return {"d": {"results": page} | ({"__next": f"{url}?$skiptoken={end}"} if more else {})}


def wfs(rows, query, url):
    page, end, more = cut(rows, query, "startIndex", "count", 29)
    members = "".join("<member><cam><id>{id}</id><image>{image}</image></cam></member>".format(**r)
                      for r in page)
    link = f' next="{url}?startIndex={end}"' if more else ""
    return f"<FeatureCollection{link}>{members}</FeatureCollection>"


def arcgis(rows, query, url):
    page, _, more = cut(rows, query, "resultOffset", "resultRecordCount", 12)
    return {"fields": [{"name": "id"}], "features": [{"attributes": record} for record in page],
            "exceededTransferLimit": more}


def arcgis_geojson(rows, query, url):
    page, _, more = cut(rows, query, "resultOffset", "resultRecordCount", 12)
    flag = {"properties": {"exceededTransferLimit": True}} if more else {}
    return {"type": "FeatureCollection", "features": features(page)} | flag


def ckan(rows, query, url):
    page, end, _ = cut(rows, query, "offset", "limit", 10)
    return {"success": True, "result": {"records": page, "total": len(rows), "_links": {
        "next": f"/api/3/action/datastore_search?offset={end}"}}}


def opendatasoft(rows, query, url):
    return {"total_count": len(rows), "results": cut(rows, query, "offset", "limit", 10)[0]}


def older_opendatasoft(rows, query, url):
    page = cut(rows, query, "start", "rows", 10)[0]
    return {"nhits": len(rows), "records": [{"fields": record} for record in page]}


def socrata(rows, query, url):
    if query.get("$order") != ":id":
        rows = random.Random(str(query)).sample(rows, len(rows))
    return cut(rows, query, "$offset", "$limit", 1000)[0]


def socrata_csv(rows, query, url):
    return "id,image\n" + "".join("{id},{image}\n".format(**r) for r in socrata(rows, query, url))


def paged(write, rows):
    def serve(handler):
        url = urlsplit(handler.path)
        document = write(rows, dict(parse_qsl(url.query)), handler.server.url + url.path)
        handler.answer(200, (document if isinstance(document, str) else json.dumps(document))
                       .encode(), {"ETag": '"1"'})
    return serve


def listed(*arguments):
    result = run([LDV, "cameras", "list", *arguments, "--timeout", "100"])
    assert result.returncode == 0, result.stderr
    return [json.loads(line)["id"] for line in result.stdout.splitlines()], result.stderr


def ids(count):
    return [record["id"] for record in records(count)]


@pytest.mark.parametrize("write, target, count, requests", [
    (ogc, "/list", 30, 4), (odata, "/list", 30, 4), (older_odata, "/list", 30, 4),
    (wfs, "/list", 30, 2), (arcgis, "/query?where=1%3D1", 30, 3), (arcgis_geojson, "/query", 30, 3),
    (ckan, "/datastore_search", 30, 3), (opendatasoft, "/records", 130, 3),
    (older_opendatasoft, "/search?rows=20", 30, 2), (socrata, "/resource/ab12-cd34.json", 1001, 3),
    (socrata, "/resource/ab12-cd34.json?%24limit=15", 30, 4),
    (socrata_csv, "/resource/ab12-cd34.csv?$limit=20", 30, 3),
], ids=lambda value: getattr(value, "__name__", None))
def test_every_page_is_read(write, target, count, requests):
    path = target.split("?")[0]
    with Server({path: paged(write, records(count))}) as server:
        assert listed(server.url + target, "--headers", "X-Key: k") == (ids(count), "")
    assert [request.headers["X-Key"] for request in server.requests[path]] == ["k"] * requests


@pytest.mark.parametrize("write", [ogc, odata, wfs, arcgis, ckan, opendatasoft])
def test_a_saved_page_is_said_to_be_one(tmp_path, write):
    page = write(records(30), {}, "http://127.0.0.1:9/list")
    (tmp_path / "page").write_text(page if isinstance(page, str) else json.dumps(page))
    assert "it is one page of several" in listed(tmp_path / "page")[1]


def test_a_next_page_on_another_server_is_not_asked_for():
    with Server() as other, Server({"/": paged(
            lambda rows, query, _: ogc(rows, query, other.url), records(30))}) as server:
        found, warnings = listed(server.url + "/")
    assert found == ids(10) and "on another server" in warnings and not other.requests


def test_a_server_that_was_redirected_to_gets_no_header_with_any_page():
    with Server({"/": paged(ogc, records(12))}) as other, Server(
            {"/": status(302, b"", {"Location": other.url + "/"})}) as server:
        assert listed(server.url + "/", "--headers", "X-Key: k") == (ids(12), "")
    assert not any("X-Key" in request.headers for request in other.requests["/"])


def test_pages_without_end_stop_at_the_limit():
    def endless(rows, query, url):
        page = int(query.get("page", 0))
        return {"results": rows[page:page + 1], "next": f"?page={page + 1}"}

    def serve(handler):
        handler.close_connection = True  # Or each answer waits for a delayed acknowledgement.
        route(handler)

    route = paged(endless, records(600))
    with Server({"/": serve}) as server:
        found, warnings = listed(server.url + "/")
    assert found == ids(500) and "the limit of 500 pages" in warnings


@pytest.mark.parametrize("later, why", [
    (paged(lambda rows, _, url: arcgis(rows, {}, url), records(30)), "does not give the next page"),
    (status(200, b'{"error": {"code": 400}}'), "does not give the next page"),
    (status(400), "refuses page 2 with HTTP 400"),
], ids=["ignores", "reports", "refuses"])
def test_a_server_that_cannot_page_gives_a_part_and_a_warning(later, why):
    first = paged(arcgis, records(30))
    with Server({"/": lambda handler: (first if handler.count == 1 else later)(handler)}) as server:
        found, warnings = listed(server.url + "/")
    assert found == ids(12) and why in warnings


def test_a_page_that_fails_for_now_fails_the_catalogue():
    first = paged(arcgis, records(30))
    with Server({"/": lambda h: (first if h.count == 1 else status(503))(h)}) as server:
        result = run([LDV, "cameras", "list", server.url + "/?key=hunter2"])
    assert result.returncode > 0 and "hunter2" not in result.stderr
    assert "has a page 2 that cannot be fetched: HTTP 503" in result.stderr


def test_a_reload_sees_a_change_on_a_later_page():
    with Server({f"/{n}.jpg": camera for n in range(14)}) as server:
        rows = records(13, server.url)
        server.routes["/list"] = paged(arcgis, rows)
        with watching(f"catalog={server.url}/list where=\"id IN ('c12', 'c13')\"") as readings:
            readings.next("c12", WORKING)
            rows.append(records(14, server.url)[13])
            readings.next("c13", WORKING)
