"""Debian's dovecot on loopback, with STARTTLS, for the GM's one account. It must be started as root."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.mail_servers import ACCOUNT, HOST, PASSWORD, Imap, authority

ARCHIVE = "Abgelegt"  # so that only its \Archive flag gives it away

_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = {host}
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
mail_location = maildir:~/Maildir
mail_fsync = never
auth_failure_delay = 0
passdb {{
  driver = passwd-file
  args = {root}/passwd
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={root}/home
}}
namespace inbox {{
  inbox = yes
  mailbox {archive} {{
    special_use = \\Archive
    auto = create
  }}
}}
service imap-login {{
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = 0
  }}
}}
# Or each failed login would slow the next by seconds.
service anvil {{
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


class Dovecot(Imap):
    def __init__(self, program):
        super().__init__(PASSWORD)
        self._program, self._process = program, None

    def __enter__(self):
        self._root = Path(tempfile.mkdtemp(prefix="dovecot-"))  # its users cannot get into pytest's folders
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self._process:
            os.killpg(self._process.pid, signal.SIGKILL)  # asked to stop, it takes a second
            self._process.wait()
        shutil.rmtree(self._root, ignore_errors=True)

    @property
    def settings(self):
        """For [mail] in campaign.toml."""
        return {"imap_host": HOST, "imap_port": self.port, "imap_security": "starttls"}

    def archive_the_inbox(self):
        with self.client() as client:
            client.select_folder("INBOX")
            client.move(client.search(), ARCHIVE)

    def folders(self):
        """The number, flags and bytes of each mail, by folder."""
        found = {}
        with self.client() as client:
            for _, _, name in client.list_folders():
                client.select_folder(name, readonly=True)
                held = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[]"])
                found[name] = [(number, set(each[b"FLAGS"]), each[b"BODY[]"]) for number, each in held.items()]
        return found

    def _start(self):
        root = self._root
        root.chmod(0o755)
        (root / "home").mkdir()
        shutil.chown(root / "home", "nobody", "nogroup")
        (root / "passwd").write_text(f"{ACCOUNT}:{{PLAIN}}{self.password}\n")
        (root / "passwd").chmod(0o644)
        authority().issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(root / "server.pem")
        with socket.create_server((HOST, 0)) as spare:
            self.port = self.own_port = spare.getsockname()[1]
        (root / "dovecot.conf").write_text(_CONFIG.format(root=root, host=HOST, port=self.port, archive=ARCHIVE))
        self._process = subprocess.Popen([self._program, "-F", "-c", root / "dovecot.conf"], start_new_session=True)
        # It logs this once it holds the port, so no other program can be reached there.
        log, end = root / "log", time.monotonic() + 60
        while not (log.exists() and "starting up" in log.read_text()):
            assert self._process.poll() is None and time.monotonic() < end, "dovecot did not start"
            time.sleep(0.02)
