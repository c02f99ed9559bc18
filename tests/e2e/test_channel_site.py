"""The vaccine application as its managers and patients use it, with Chromium and Dovecot."""

import contextlib
import json
import re
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import launch
import pytest
from aiosmtpd.smtp import AuthResult
from channel_service import fetch, service, sql
from launch import wait_for
from mail_people import Person, fill, link, local_mail, make_certificate, press, text

pytestmark = [pytest.mark.patience(120), pytest.mark.filterwarnings("ignore::DeprecationWarning")]

STATEMENTS = (launch.ROOT / "pipelines/vaccine-appointments.sql").read_text()
OPTIONS = {"datasets": "Patients", "published": "Stations, Openings", "mails-per-hour": 100_000,
           "publishers": "north@example.org, south@example.org"}
IMAPS = """
ssl = yes
ssl_cert = <{}
ssl_key = <{}
service imap-login {{
  inet_listener imaps {{
    port = {}
  }}
}}
"""


class GuardedMail(local_mail.LocalMail):
    """It takes no mail without STARTTLS and a login, and the broker reads its inbox by IMAPS."""

    def __init__(self, folder):
        self.certificate, key, context = make_certificate(folder)
        self.imaps_port = launch.free_port()
        super().__init__(
            imap=IMAPS.format(self.certificate, key, self.imaps_port), tls_context=context,
            require_starttls=True, auth_required=True,
            authenticator=lambda *call: AuthResult(
                success=call[-1].password.decode() == self.password, handled=False))

    def broker(self, **more):
        login = f"{local_mail.SENDER}:{self.password}@"
        more |= {"inbox": f"imaps://{login}127.0.0.1:{self.imaps_port}",
                 "ca-file": str(self.certificate)}
        return super().broker(**more).replace("smtp://", f"smtp://{login}")


@contextlib.contextmanager
def site(database, mail, statements=STATEMENTS, **options):
    quickly = re.sub(r":1000\d", ":0", statements).replace("PT10S", "PT0.1S")
    sql(database, quickly + "CREATE BROKER Mail " + mail.broker(**OPTIONS | options))
    with service(database) as running:
        running.says("its pages are at")
        yield running


def sign_in(browser, manager):
    browser.get(manager.mail.site)
    press(browser, "For publishers", "You sign in")
    fill(browser, e_mail=manager.address)
    press(browser, "Send me a link", "Check your mail")
    browser.get(link(manager.receive(), "publish"))
    return browser.current_url


def post(url, **fields):
    return fetch(url, urllib.parse.urlencode(fields).encode())


@pytest.mark.parametrize("guarded", [False, True])
def test_a_manager_publishes_and_a_patient_is_told(tmp_path, browser, guarded):
    database = tmp_path / "db"
    with GuardedMail(tmp_path) if guarded else local_mail.LocalMail() as mail, site(database, mail):
        north, south, patient, stranger = (Person(mail, f"{name}@example.org")
                                           for name in ("north", "south", "patient", "stranger"))
        records = sign_in(browser, north)
        press(browser, "Add to Stations", "Latitude")
        fill(browser, name="Town <b>Hall", address="1 Example Street", lat=50.1, lon=10)
        press(browser, "Publish", "It has been published")
        press(browser, "Add to Openings", "Eligible")
        fill(browser, station="Town <b>Hall", eligible="65 and older", places=0)
        press(browser, "Publish", "It has been published")

        browser.get(mail.site)
        press(browser, "Stations for me", "About you")
        fill(browser, eligibility="65 and older", e_mail=patient.address)
        press(browser, "Subscribe", "Latitude is missing")
        fill(browser, latitude=50, longitude=10)
        press(browser, "Subscribe", "Check your mail")
        browser.get(link(patient.receive(), "confirm"))
        press(browser, "Confirm", "carried out")
        browser.refresh()
        assert "carried out" in browser.page_source

        # The stranger asks by mail, with the patient's number.
        [known] = sql(database, "SELECT p.id, s.id AS station FROM Patients p, Stations s")
        stranger.send("Subscribe StationsForMe", f"patient: {known['id']}\n"
                      "eligibility: 65 and older\nlatitude: 49.1\nlongitude: 10")
        stranger.reply(stranger.receive(), "yes")
        assert stranger.receive()["Subject"] == "Confirmed"

        browser.get(records)
        browser.get(browser.find_elements("link text", "Change")[1].get_property("href"))
        fill(browser, places=12)
        press(browser, "Publish", "It has been published")
        told = "name: Town <b>Hall\naddress: 1 Example Street\nplaces: 12\nkm_away: "
        assert told + "11.1\n" in text(patient.receive())
        assert told + "111.2\n" in text(stranger.receive())

        others = sign_in(browser, south)
        assert "Hall" not in browser.page_source
        change = {"station": known["station"], "eligible": "65 and older", "places": 0}
        assert post(others + "/Openings", **change)[0] == 400
        assert post(others + "/Openings", **change, **{"ldv-remove": 1})[0] == 409
        assert post(f"{mail.site}/publish/{'0' * 32}/Openings", **change)[0] == 403
        assert post(mail.site + "/publish", **{"e-mail": stranger.address})[0] == 400
        assert sql(database, "SELECT places FROM Openings") == [{"places": 12}]

        browser.get(records)
        press(browser, "Remove", "That still has Openings")
        browser.find_elements("name", "ldv-remove")[1].click()
        wait_for(lambda: sql(database, "SELECT * FROM Openings") == [])
        browser.get(records)
        press(browser, "Sign out", "work no more")
        assert fetch(records)[0] == 403


class Tiles(BaseHTTPRequestHandler):
    referrers = []

    def do_GET(self):
        self.referrers.append(self.headers["Referer"])
        self.send_error(404)

    def log_message(self, *arguments):
        pass


def test_a_place_is_where_i_am_or_where_i_click(tmp_path, browser):
    def place():
        return [float(browser.find_element("name", name).get_property("value") or "nan")
                for name in ("latitude", "longitude")]

    with contextlib.ExitStack() as stack:
        tiles = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Tiles))
        threading.Thread(target=tiles.serve_forever, args=(0.02,), daemon=True).start()
        stack.callback(tiles.shutdown)
        mail = stack.enter_context(local_mail.LocalMail())
        stack.enter_context(site(tmp_path / "db", mail, **{
            "tiles": f"http://127.0.0.1:{tiles.server_port}/{{z}}/{{x}}/{{y}}.png",
            "tiles-credit": "<b>Maps"}))
        sql(tmp_path / "db", "INSERT INTO Stations " + json.dumps([
            {"id": n, "name": "", "address": "", "lat": 50 + n, "lon": 10 + n} for n in (0, 1)]))
        browser.execute_cdp_cmd("Browser.grantPermissions",
                                {"origin": mail.site, "permissions": ["geolocation"]})
        browser.execute_cdp_cmd("Emulation.setGeolocationOverride",
                                {"latitude": -33.85681, "longitude": 151.2153, "accuracy": 1})
        for path in ("datasets/Patients", "channels/AllStationsNearAddress"):
            browser.get(f"{mail.site}/{path}")
            browser.find_element("class name", "map").click()
            assert place() == pytest.approx([50.5, 10.5], abs=0.05)
            browser.find_element("xpath", "//button[.='Use where I am']").click()
            wait_for(lambda: place() == [-33.8568, 151.2153])
        assert browser.find_element("class name", "leaflet-control-attribution").text == "<b>Maps"
        assert set(wait_for(lambda: Tiles.referrers)) == {mail.site + "/"}


def test_a_running_service_follows_a_broker_that_is_replaced(tmp_path):
    with local_mail.LocalMail() as mail, site(tmp_path / "db", mail):
        manager = Person(mail, "new@example.org")
        sql(tmp_path / "db", "CREATE OR REPLACE BROKER Mail " + mail.broker(
            **OPTIONS | {"publishers": manager.address}))

        def is_let_in():
            with contextlib.suppress(OSError):
                return post(mail.site + "/publish", **{"e-mail": manager.address})[0] == 200
        wait_for(is_let_in)
        assert "Your records" in fetch(link(manager.receive(), "publish"))[1]


def test_the_papers_own_statements_make_the_same_site(tmp_path, data):
    paper = data.parent / "papers/big-active-data.txt"
    if not paper.exists():
        pytest.skip("the paper is not beside LDV_DATA")
    figures = "".join(re.findall(r"```\n(.*?)```", paper.read_text(), re.S))
    database = tmp_path / "db"
    with local_mail.LocalMail() as mail, site(database, mail, figures,
                                              published="Stations, AvailableAppts"):
        manager, patient = Person(mail, "north@example.org"), Person(mail, "patient@example.org")
        page = fetch(mail.site + "/channels/StationsForMe")[1]
        assert "Patient first name" in page and "patientID" not in page
        post(mail.site + "/channels/StationsForMe", eligibility="65 and older", latitude=34,
             longitude=-117, patient_FirstName="A", patient_LastName="B",
             **{"e-mail": patient.address})
        assert "carried out" in post(link(patient.receive(), "confirm"))[1]
        post(mail.site + "/publish", **{"e-mail": manager.address})
        records = link(manager.receive(), "publish")
        post(records + "/Stations", stationName="Hall", stationAddress="-", phoneNumber="-",
             latitude=34.1, longitude=-117)
        [station] = sql(database, "SELECT sid FROM Stations")
        post(records + "/AvailableAppts", NumOfAppts=3, eligibilityGroup="65 and older", **station)
        assert "distanceFromPatient: 11.1" in text(patient.receive())
