"""Writes a findings file from the marks in a source file, for each of the five verdicts.

`finding: CHECK CALLEE` marks an acquiring call, and `failing: CALLEE` the call that has to fail.
"""

import json
import re
import sys
from pathlib import Path

path = sys.argv[1]
findings = []
with Path(path).open() as source:
    for number, text in enumerate(source, 1):
        place = {"file": path, "line": number, "column": 1}
        if mark := re.search(r"// finding: (\S+) (\S+)", text):
            call = {**place, "last_line": number, "callee": mark[2]}
            check = "cudaleak-" + mark[1]
            findings.append({**place, "check": check, "message": "m", "acquisition": [call]})
        elif mark := re.search(r"// failing: (\S+)", text):
            findings[-1]["failure"] = [{**place, "last_line": number, "callee": mark[1]}]
json.dump({"version": 1, "findings": findings}, sys.stdout)
