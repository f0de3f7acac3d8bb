"""Has Pythia 8 shower and hadronise event files, and counts its complaints about colour and momentum."""

import argparse
import gzip
import re
import shutil
import tempfile
from pathlib import Path

from ..runs import Kaon, output_of, print_header, print_row

# Pythia's tolerances for momentum are tightened, and it checks colour by itself.
SHOWER = """
import sys, pythia8
pythia = pythia8.Pythia(sys.prefix + "/share/Pythia8/xmldoc", False)  # PYTHIA8DATA overrides it.
for line in ["Beams:frameType = 4", "Beams:LHEF = events.lhe", "Check:epTolErr = 1e-6", "Next:numberCount = 0",
             "LesHouches:matchInOut = off", "LesHouches:mRecalculate = -1"]:
    pythia.readString(line)
if not pythia.init():
    sys.exit("Pythia could not read the file")
showered = failed = 0
while showered + failed < int(sys.argv[1]):
    if pythia.next():
        showered += 1
    elif pythia.infoPython().atEndOfFile():
        break
    else:
        failed += 1
pythia.stat()
print("result", showered, failed)
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("python", type=Path, help="a Python that can import pythia8")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--events", type=int, default=1000)


def shower(arguments: argparse.Namespace, path: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rb") as source, (Path(folder) / "events.lhe").open("wb") as plain:
            shutil.copyfileobj(source, plain)
        log = output_of([arguments.python.absolute(), "-c", SHOWER, arguments.events], Path(folder))
    showered, failed = re.findall(r"^result (\d+) (\d+)", log, re.MULTILINE)[-1]
    messages = re.findall(r"^ \| +(\d+) +((?:Abort|Error|Warning) .*?) *\|", log, re.MULTILINE)
    serious = sum(int(count) for count, text in messages if re.search("olour|omentum|charge|ProcessLevel|LHE", text))
    print_row(path.name, showered, failed, serious, "; ".join(f"{count} {text}" for count, text in messages))
    return int(showered) > 0 and int(failed) == 0 and serious == 0


def run(_: Kaon, arguments: argparse.Namespace) -> int:
    print_header("File", "Showered", "Failed", "Colour or momentum errors", "All messages")
    results = [shower(arguments, path) for path in arguments.files]
    return 0 if all(results) else 1
