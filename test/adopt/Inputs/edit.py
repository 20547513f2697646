# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""usage: edit.py FILE [OLD NEW]...

Opens FILE in cudaleak-clangd, makes each edit to the unsaved buffer in turn, and prints the
diagnostics at each stage.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "Inputs"))
from lsp import Client


def position(span):
    return f"{span['start']['line'] + 1}:{span['start']['character'] + 1}"


def show(diagnostics):
    for found in diagnostics:
        link = found.get("codeDescription", {}).get("href", "")
        print(f"{position(found['range'])} [{found.get('code')}] {found['message']} <{link}>")
        for note in found.get("relatedInformation", []):
            print(f"  note {position(note['location']['range'])} {note['message']}")
        for action in found.get("codeActions", []):
            for edits in action["edit"]["changes"].values():
                for edit in edits:
                    print(f"  fix {position(edit['range'])} {edit['newText']!r}")
    print("end")


file, *changes = sys.argv[1:]
text = Path(file).read_text()
with Client(["cudaleak-clangd"], Path()) as client:
    show(client.diagnose(Path(file), text))
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
        show(client.diagnose(Path(file), text))
