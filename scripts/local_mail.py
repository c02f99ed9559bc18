"""Runs a mail server on loopback for as long as a command runs, and prints each mail it gets.

Usage: local_mail.py COMMAND...
The command finds the rest of a CREATE BROKER statement, from AT on, in LDV_MAIL_BROKER. SMTP is
aiosmtpd's. If Dovecot is installed, each address also has an IMAP mailbox, and the broker reads its
own. No mail leaves the machine.
"""

import contextlib
import email
import email.policy
import grp
import imaplib
import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from email.message import EmailMessage
from pathlib import Path
from typing import Any, cast

from aiosmtpd.controller import Controller
from child_command import ChildCommand

SENDER = "alerts@example.org"
DOVECOT = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
DOVECOT_SETTINGS = """
protocols = imap
listen = 127.0.0.1
ssl = no
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
mail_location = maildir:~/mail
mail_fsync = never
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/homes/%Lu
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def dovecot(program: str, port: int, password: str, more: str) -> Iterator[None]:
    # It refuses to keep mail as root.
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    with tempfile.TemporaryDirectory(prefix="ldv-mail-") as folder:
        os.chown(folder, account.pw_uid, account.pw_gid)
        settings = Path(folder, "dovecot.conf")
        settings.write_text(DOVECOT_SETTINGS.format(
            folder=folder, user=account.pw_name, group=grp.getgrgid(account.pw_gid).gr_name,
            password=password, port=port) + more)
        with subprocess.Popen([program, "-F", "-c", settings], env={"PATH": os.defpath},
                              start_new_session=True) as server:
            try:
                while not is_open(port):
                    if server.poll() is not None:
                        raise RuntimeError("Dovecot did not start")
                    time.sleep(0.05)
                yield
            finally:
                server.terminate()


def is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class LocalMail(contextlib.ExitStack):
    """`refusals` maps an address to the SMTP reply that turns it away.

    `imap` is added to Dovecot's settings, and `smtp` to aiosmtpd's.
    """

    def __init__(self, on_mail: Callable[[EmailMessage], None] = lambda mail: None,
                 imap: str = "", **smtp: Any) -> None:
        super().__init__()
        self.on_mail = on_mail
        self.refusals: dict[str, str] = {}
        self.password = secrets.token_hex(8)
        self.imap_port = free_port()
        if DOVECOT:
            self.enter_context(dovecot(DOVECOT, self.imap_port, self.password, imap))
        self.smtp_port = free_port()
        controller: Any = Controller(self, hostname="127.0.0.1", port=self.smtp_port,
                                     server_hostname="localhost", ready_timeout=60, **smtp)
        controller.start()
        self.callback(controller.stop)
        self.site = f"http://127.0.0.1:{free_port()}"

    def broker(self, **more: object) -> str:
        options: dict[str, object] = {"from": f"Alerts <{SENDER}>", "site": self.site}
        if DOVECOT:
            options["inbox"] = f"imap://{SENDER}:{self.password}@127.0.0.1:{self.imap_port}"
        return f'AT "smtp://127.0.0.1:{self.smtp_port}" WITH {json.dumps(options | more)}'

    def mailbox(self, address: str) -> imaplib.IMAP4:
        connection = imaplib.IMAP4("127.0.0.1", self.imap_port)
        connection.login(address, self.password)
        return connection

    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, address: str,
                          options: Any) -> str:
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        for address in envelope.rcpt_tos if DOVECOT else []:
            with self.mailbox(address) as mailbox:
                mailbox.append("INBOX", "", imaplib.Time2Internaldate(time.time()),
                               envelope.content)
        self.on_mail(parse(envelope.content))
        return "250 OK"


def parse(data: bytes) -> EmailMessage:
    return cast(EmailMessage, email.message_from_bytes(data, policy=email.policy.default))


def show(mail: EmailMessage) -> None:
    body: Any = mail.get_body(("plain",))
    text = f"=== To {mail['To']}: {mail['Subject']}\n\n{body.get_content() if body else ''}"
    print("".join(c for c in text if c.isprintable() or c == "\n"), flush=True)


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    command = ChildCommand()
    with LocalMail(show) as mail:
        print(f"Mail is printed here. To write to {SENDER}, use SMTP at 127.0.0.1:{mail.smtp_port}"
              f" and IMAP at 127.0.0.1:{mail.imap_port}, as any address, with the password"
              f" {mail.password}." if DOVECOT else
              "Mail is printed here. To send requests by mail too, install dovecot-imapd.",
              file=sys.stderr, flush=True)
        more = json.loads(os.environ.get("LDV_MAIL_OPTIONS", "{}"))
        status = command.run(sys.argv[1:], os.environ | {"LDV_MAIL_BROKER": mail.broker(**more)})
    return status


if __name__ == "__main__":
    sys.exit(main())
