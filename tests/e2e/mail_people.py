"""People who write to an e-mail broker, read its mail, and use its pages."""

import re
import smtplib
import ssl
import sys
from email.message import EmailMessage

import launch
from channel_service import fetch
from launch import wait_for

sys.path.insert(0, str(launch.ROOT / "scripts"))
import local_mail  # noqa: E402

local_mail.free_port = launch.free_port  # A port that the kernel picks may go to another worker.


class Person:
    def __init__(self, mail, address):
        self.mail, self.address, self.read = mail, address, 0

    def count(self):
        with self.mail.mailbox(self.address) as mailbox:
            return int(mailbox.select()[1][0])

    def receive(self):
        self.read += 1
        wait_for(lambda: self.count() >= self.read)
        with self.mail.mailbox(self.address) as mailbox:
            mailbox.select()
            message = local_mail.parse(mailbox.fetch(str(self.read), "(RFC822)")[1][0][1])
        assert message["Auto-Submitted"].startswith("auto-")
        assert fetch(link(message, "unsubscribe"))[0] == 200
        return message

    def send(self, subject, body="", subtype="plain", charset="utf-8", **headers):
        message = EmailMessage()
        for name, value in {"From": f"Pärson <{self.address}>", "To": local_mail.SENDER,
                            "Subject": subject, **headers}.items():
            message[name] = value
        message.set_content(body, subtype=subtype, charset=charset, cte="base64")
        with smtplib.SMTP("127.0.0.1", self.mail.smtp_port, "localhost") as server:
            if certificate := getattr(self.mail, "certificate", None):
                server.starttls(context=ssl.create_default_context(cafile=certificate))
                server.login(self.address, self.mail.password)
            server.send_message(message)

    def reply(self, original, words):
        quoted = "".join(f"> {line}\n" for line in text(original).splitlines())
        self.send("AW: " + original["Subject"], f"Am Montag schrieb Alerts:\n{quoted}\n{words}",
                  **{"In-Reply-To": original["Message-ID"]})


def text(message, subtype="plain"):
    return message.get_body((subtype,)).get_content().replace("\r\n", "\n")


def link(message, kind):
    return re.search(rf"http\S+/{kind}/\w+", text(message))[0]


def make_certificate(folder):
    """For 127.0.0.1. Returns its file, its key's, and a server's context."""
    certificate, key = folder / "certificate", folder / "key"
    launch.output(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                   "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, key, context


def press(browser, label, awaited):
    """Clicks a link or a button, and returns the text of the page that has `awaited`."""
    browser.execute_script("window.isOld = true")
    browser.find_element("xpath", f"//*[self::a or self::button][.='{label}']").click()
    wait_for(lambda: browser.execute_script(
        "return !window.isOld && document.readyState == 'complete'"))
    shown = browser.find_element("tag name", "main").text
    assert awaited in shown
    return shown


def fill(browser, **values):
    """Types into inputs, and chooses from lists by what they show."""
    for name, value in values.items():
        control = browser.find_element("name", name.replace("_", "-"))
        if control.tag_name == "select":
            control.find_element("xpath", f"option[.='{value}']").click()
        else:
            control.clear()
            control.send_keys(str(value))
