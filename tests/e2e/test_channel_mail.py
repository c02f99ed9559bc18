"""The e-mail broker and its pages, with aiosmtpd, Dovecot and Chromium."""

import asyncio
import contextlib
import http.client
import json
import re
import socket
import urllib.parse

import launch
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from channel_service import LDV, REPORTS, fetch, service, sql
from launch import wait_for
from mail_people import Person, fill, link, local_mail, make_certificate, press, text

pytestmark = pytest.mark.patience(120)

AWKWARD = "Zürich'); DROP TABLE \"x\" <b>&東京"
CHANNELS = REPORTS + """
CREATE CHANNEL Town(town, least) DESCRIPTION "Reports of <i>one</i> town"
PERIOD duration("PT0.05S") {
  SELECT r.note, r.value FROM Reports r WHERE is_new(r) AND source = town AND r.value > least };
"""


def report(database, note, source=AWKWARD):
    sql(database, "UPSERT INTO Reports " + json.dumps({"source": source, "value": 1, "note": note}))


def subscriptions(database):
    return [row["arguments"] for row in sql(database, "SELECT arguments FROM ldv_subscriptions")]


@pytest.fixture(scope="module")
def mail():
    assert local_mail.DOVECOT, "Dovecot is missing: run scripts/install-packages test"
    with local_mail.LocalMail() as mail:
        yield mail


@pytest.fixture
def database(tmp_path, mail):
    database = tmp_path / "channels.db"
    sql(database, CHANNELS + "CREATE BROKER Mail " + mail.broker(**{"mails-per-hour": 100_000}))
    with service(database) as running:
        running.says("its pages are at")
        yield database


def test_subscribe_confirm_receive_and_unsubscribe_by_mail(database, mail):
    person = Person(mail, "by-mail@example.org")
    person.send("Hello?")
    assert "All channels" in text(person.receive())
    person.send("All channels")
    assert "Reports of <i>one</i> town" in text(person.receive())
    person.send("town")
    person.reply(person.receive(), f"town: {AWKWARD}\nleast: much")
    fault = person.receive()
    assert 'least must be a number, not "much"' in text(fault)
    person.reply(fault, f"town: {AWKWARD}\nleast: 0,5")
    question = person.receive()
    assert subscriptions(database) == []

    person.reply(question, "Yes")
    assert person.receive()["Subject"] == "Confirmed"
    assert subscriptions(database) == [[AWKWARD, 0.5]]
    report(database, "Kø <script>\r\n.\r\nBcc: other@example.org")
    result = person.receive()
    assert (result["Subject"], result["Bcc"]) == ("Town: 1 result", None)
    assert "note: Kø <script>\n    .\n    Bcc: other@example.org\nvalue: 1" in text(result)
    assert "<script>" not in text(result, "html") and "<b>" not in text(result, "html")

    person.reply(result, "unsubscribe")
    assert "You no longer get Town" in text(person.receive())
    assert subscriptions(database) == []


def test_html_mail_and_a_mail_programs_own_buttons(database, mail):
    person = Person(mail, "html@example.org")
    for way in (0, 1):
        person.send("", "<div>Subscribe Town</div><p>town: <b>Köln</b> &amp; Bonn<br>least: 0</p>"
                    "<blockquote>least: 9</blockquote>", "html", "iso-8859-1")
        assert fetch(link(person.receive(), "confirm"), b"")[0] == 200
        assert subscriptions(database) == [["Köln & Bonn", 0]]
        report(database, "x", "Köln & Bonn")
        uri = re.findall("<(.*?)>", person.receive()["List-Unsubscribe"])[way]
        if uri.startswith("mailto:"):
            person.send(urllib.parse.unquote(uri.partition("subject=")[2]),
                        **{"Auto-Submitted": "auto-replied"})
        else:
            assert fetch(uri, b"List-Unsubscribe=One-Click")[0] == 200
        wait_for(lambda: subscriptions(database) == [])


def test_an_auto_reply_gets_no_answer_and_confirms_nothing(database, mail):
    person = Person(mail, "away@example.org")
    person.send("Subscribe Town", "town: a\nleast: 0")
    question = person.receive()
    person.reply(question, "I am away.")
    person.send(question["Subject"], "Yes, I am away.", **{"Auto-Submitted": "auto-replied"})
    person.send("Help")
    assert person.receive()["Subject"] == "How to use these alerts"
    assert subscriptions(database) == []


def test_a_backlog_with_junk_in_it_is_worked_off(tmp_path, mail):
    sql(tmp_path / "db", CHANNELS + "CREATE BROKER Mail " + mail.broker())
    with mail.mailbox(local_mail.SENDER) as inbox:
        inbox.append("INBOX", "", None, b"\xff\xfe not a message")
        first = int(inbox.select()[1][0])
        for _ in range(10):
            inbox.copy(f"{first}:*", "INBOX")
            inbox.select()
        person = Person(mail, "late@example.org")
        person.send("Help", "x" * 1_000_000)
        launch.output([LDV, "channels", tmp_path / "db", "--once"])
        inbox.select()
        assert (person.count(), inbox.search(None, "UNANSWERED")[1]) == (1, [b""])


def test_an_address_that_is_refused_holds_up_no_other(database, mail):
    people = [Person(mail, f"{name}@example.org") for name in ("gone", "full", "there")]
    for person in people:
        sql(database, f"SUBSCRIBE TO Town('a', 0) ON Mail FOR '{person.address}'")
        fetch(link(person.receive(), "confirm"), b"")
    mail.refusals |= {"gone@example.org": "556 5.1.10 The domain takes no mail",
                      "full@example.org": "452 4.2.2 Mailbox full"}
    report(database, "x", "a")
    assert people[2].receive()["Subject"] == "Town: 1 result"
    wait_for(lambda: sql(database, """
        SELECT confirmed, (SELECT count(*) FROM ldv_mails WHERE address = a.id) AS waiting
        FROM ldv_addresses a ORDER BY id""") == [
            {"confirmed": False, "waiting": 0}, {"confirmed": True, "waiting": 1},
            {"confirmed": True, "waiting": 0}])


def invite(database, port, mail, **options):
    """Leaves one mail waiting for the server at that port."""
    options |= {"from": local_mail.SENDER, "site": mail.site}
    sql(database, CHANNELS + f"""
        CREATE BROKER Mail AT "smtp://127.0.0.1:{port}" WITH {json.dumps(options)};
        SUBSCRIBE TO Town('a', 0) ON Mail FOR 'someone@example.org'""")


class Judge(contextlib.ExitStack):
    """A mail server that reads each message, and answers after a time."""

    def __init__(self, reply, seconds):
        super().__init__()
        self.reply, self.seconds, self.read, self.port = reply, seconds, 0, launch.free_port()
        server = Controller(self, hostname="127.0.0.1", port=self.port,
                            server_hostname="localhost", ready_timeout=60)
        server.start()
        self.callback(server.stop)

    async def handle_DATA(self, *_):
        self.read += 1
        await asyncio.sleep(self.seconds)
        return self.reply


@pytest.mark.parametrize("reply, seconds, waiting, said", [
    ("250 OK", 4, 0, ""), ("451 4.3.0 Later", 0, 1, "tried again"),
    ("552 5.3.4 Too large", 0, 0, "is dropped: 552")])
def test_the_answer_to_a_whole_message(tmp_path, mail, reply, seconds, waiting, said):
    with Judge(reply, seconds) as server:
        invite(tmp_path / "db", server.port, mail, timeout=2)
        result = launch.run([LDV, "channels", tmp_path / "db", "--once"])
    assert (server.read, result.returncode) == (1, 0) and said in result.stderr
    assert len(sql(tmp_path / "db", "SELECT id FROM ldv_mails")) == waiting


def test_the_service_stops_without_waiting_for_that_answer(tmp_path, mail):
    with Judge("250 OK", 1000) as server:
        invite(tmp_path / "db", server.port, mail)
        with service(tmp_path / "db") as running:
            wait_for(lambda: server.read)
            running.process.terminate()
            assert running.process.wait(timeout=30) == 0


def test_results_wait_for_a_silent_server_only_as_long_as_the_retention(tmp_path, mail):
    database = tmp_path / "db"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        invite(database, silent.getsockname()[1], mail, timeout=0.1, retention=3600)
        sql(database, """INSERT INTO ldv_notices VALUES
            (1, 1, 1, (unixepoch() - 4000) * 1000000, '[]'),
            (2, 1, 1, (unixepoch() - 3000) * 1000000, '[]')""")
        said = launch.error([LDV, "channels", database, "--once"])
    assert "Timeout" in said and "within its retention" in said
    assert sql(database, "SELECT id FROM ldv_notices") == [{"id": 2}]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("has_tls", [True, False])
def test_a_login_is_only_sent_inside_tls(tmp_path, mail, has_tls):
    certificate, _, context = make_certificate(tmp_path)
    password = tmp_path / "password"
    password.write_text("p@ss word\r\n")
    logins = []
    server = Controller(
        mail, hostname="127.0.0.1", port=local_mail.free_port(), server_hostname="localhost",
        tls_context=context if has_tls else None, auth_require_tls=False, ready_timeout=60,
        authenticator=lambda *call: logins.append(tuple(call[-1])) or AuthResult(success=True))
    options = {"from": local_mail.SENDER, "site": mail.site, "ca-file": str(certificate),
               "password-file": str(password)}
    sql(tmp_path / "db", CHANNELS + f"""
        CREATE BROKER Mail AT "smtp://me@127.0.0.1:{server.port}" WITH {json.dumps(options)};
        SUBSCRIBE TO Town('a', 0) ON Mail FOR 'tls-{has_tls}@example.org'""")
    server.start()
    result = launch.run([LDV, "channels", tmp_path / "db", "--once"])
    server.stop()
    assert logins == [(b"me", b"p@ss word")] * has_tls, result.stderr
    assert Person(mail, f"tls-{has_tls}@example.org").count() == has_tls != result.returncode


def test_the_form_in_a_browser(database, mail, browser):
    person = Person(mail, "form@example.org")
    browser.get(mail.site)
    assert "Reports of <i>one</i> town" in press(browser, "Town", "Your e-mail address")
    fill(browser, town=AWKWARD, least="x", e_mail=person.address)
    press(browser, "Subscribe", "Least must be a number")
    assert browser.find_element("name", "town").get_property("value") == AWKWARD
    fill(browser, least=0.5)
    press(browser, "Subscribe", "Check your mail")

    browser.get(link(person.receive(), "confirm"))
    assert subscriptions(database) == []
    assert "<b>&東京" in press(browser, "Confirm", "carried out")
    assert subscriptions(database) == [[AWKWARD, 0.5]]
    report(database, "x")
    browser.get(link(person.receive(), "unsubscribe"))
    assert browser.find_elements("tag name", "b") == []
    press(browser, "Stop this", "has no subscriptions")
    assert subscriptions(database) == []


def test_the_form_takes_one_address_and_mails_it_only_a_few_times(database, mail):
    def post(address):
        fields = {"town": "a", "least": "0", "e-mail": address}
        return fetch(mail.site + "/channels/Town", urllib.parse.urlencode(fields).encode())[0]

    assert post("a@example.org\r\nBcc: b@example.org") == post("a@example.org,b@example.org") == 400
    assert [post("pestered@example.org") for _ in range(20)] == [200] * 20
    wait_for(lambda: sql(database, "SELECT count(*) AS n FROM ldv_mails") == [{"n": 0}])
    assert Person(mail, "pestered@example.org").count() == 5


def test_the_site_says_which_methods_it_takes(database, mail):
    connection = http.client.HTTPConnection(urllib.parse.urlsplit(mail.site).netloc)
    connection.request("DELETE", "/")
    with connection.getresponse() as answer:
        assert (answer.status, answer.headers["Allow"]) == (405, "GET, HEAD, POST")
