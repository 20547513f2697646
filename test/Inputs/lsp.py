# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A small Language Server Protocol client, for the tests and benchmarks of cudaleak-clangd."""

import json
import subprocess
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Client:
    """Talks to one server. Use it in a `with` statement."""

    def __init__(self, command: list[str], root: Path) -> None:
        self.server = subprocess.Popen(
            [*command, "--background-index=false", "--log=error"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.counter = 0
        self.opened: set[Path] = set()
        text_document = {
            "publishDiagnostics": {"relatedInformation": True, "codeActionsInline": True}
        }
        self.request(
            "initialize",
            {"rootUri": root.resolve().as_uri(), "capabilities": {"textDocument": text_document}},
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.request("shutdown", {})
        self.send({"method": "exit"})
        if self.server.wait() != 0:
            raise RuntimeError(f"the server exited with status {self.server.returncode}")

    def send(self, message: Message) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Message:
        assert self.server.stdout
        header = self.server.stdout.readline()
        if not header:
            raise EOFError("the server closed its output")
        self.server.stdout.readline()
        message: Message = json.loads(self.server.stdout.read(int(header.split(b":")[1])))
        return message

    def request(self, method: str, params: Message) -> Any:
        self.counter += 1
        self.send({"id": self.counter, "method": method, "params": params})
        while (reply := self.receive()).get("id") != self.counter:
            pass
        return reply["result"]

    def diagnose(self, file: Path, text: str) -> list[Message]:
        """Opens or edits the file's buffer, and waits for its diagnostics."""
        self.counter += 1
        document = {"uri": file.resolve().as_uri(), "version": self.counter}
        if file in self.opened:
            params: Message = {"textDocument": document, "contentChanges": [{"text": text}]}
            # Skips the delay with which clangd waits for more typing.
            params["wantDiagnostics"] = True
            self.send({"method": "textDocument/didChange", "params": params})
        else:
            params = {"textDocument": {**document, "languageId": "cpp", "text": text}}
            self.send({"method": "textDocument/didOpen", "params": params})
            self.opened.add(file)
        while True:
            published = self.receive().get("params", {})
            if "diagnostics" in published and published.get("version") == self.counter:
                diagnostics: list[Message] = published["diagnostics"]
                return diagnostics
