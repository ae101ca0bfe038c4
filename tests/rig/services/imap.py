"""The part of IMAP4rev1 that counting unread mail needs."""

import base64
import shlex
import socketserver

from .server import Loopback


class Imap(Loopback):
    USER = "me@example.com"

    def __init__(self, tls=None):
        """`tls` is a server's SSLContext. Set `starttls` to begin without it."""
        self.password, self.tls, self.starttls = 'pass "word" for tests', tls, False
        self.mailboxes = {"INBOX": []}
        """Each message is its From header, and whether it has been read."""
        self.capabilities, self.commands = "IMAP4rev1 AUTH=PLAIN", []
        self.refusals = {}
        """A reason for each command that is to fail. `ID` lifts them, as it does at NetEase."""
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session)
        server.owner = self
        self.serve(server)
        self.url = f"imap{'s' if tls else ''}://127.0.0.1:{self.port}"


class _Session(socketserver.BaseRequestHandler):
    def handle(self):
        self.owner, self.messages, self.known = self.server.owner, None, False
        self.file = self.request.makefile("rb")
        if self.owner.tls and not self.owner.starttls:
            self.encrypt()
        self.send("* OK ready")
        try:
            while line := self.file.readline().decode():
                tag, name, *arguments = shlex.split(line)
                self.owner.commands.append(" ".join([name, *arguments]))
                act = getattr(self, f"do_{name.lower()}", None)
                reason = self.owner.refusals.get(name)
                outcome = ("OK" if not reason and act(*arguments) else "NO") if act else "BAD"
                self.send(f"{tag} {outcome} {reason or line.strip()}")
                if name == "STARTTLS":
                    self.encrypt()
        finally:
            self.file.close()
            self.request.close()

    def encrypt(self):
        self.file.close()
        self.request = self.owner.tls.wrap_socket(self.request, server_side=True)
        self.file = self.request.makefile("rb")

    def send(self, line):
        self.request.sendall(line.encode() + b"\r\n")
        return True

    def do_capability(self):
        return self.send(f"* CAPABILITY {self.owner.capabilities}")

    def do_starttls(self):
        return True

    def do_id(self, *fields):
        if self.known:
            self.owner.refusals = {}
        return self.send("* ID NIL")

    def do_login(self, user, password):
        self.known = (user, password) == (self.owner.USER, self.owner.password)
        return self.known

    def do_authenticate(self, mechanism):
        self.send("+ ")
        return self.do_login(*base64.b64decode(self.file.readline()).decode().split("\0")[1:])

    def do_examine(self, name):
        self.messages = self.owner.mailboxes.get(name) if self.known else None
        return self.messages is not None and self.send(f"* {len(self.messages)} EXISTS")

    def do_search(self, part, *keys):
        first, last = map(int, part.split(":"))
        unseen = [str(n) for n in range(first, last + 1) if not self.messages[n - 1][1]]
        return "UNSEEN" in keys and self.send(" ".join(["* SEARCH", *unseen]))

    def do_fetch(self, numbers, *items):
        for number in map(int, numbers.split(",")):
            header = f"From: {self.messages[number - 1][0]}\r\n\r\n"
            size = len(header.encode())
            self.send(f"* {number} FETCH (BODY[HEADER.FIELDS (FROM)] {{{size}}}\r\n{header})")
        return True

    def do_logout(self):
        return self.send("* BYE")
