"""The time from an edit to its diagnostics in `questlab lsp`, beside one run of `questlab check`.

python3 benches/editor.py target/release/questlab
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

EDITS = 21
ROOMS = 16_000
HALLS = """(define (domain halls) (:requirements :typing) (:types room)
  (:predicates (at ?r - room) (path ?a ?b - room))
  (:action walk :parameters (?a ?b - room) :precondition (and (at ?a) (path ?a ?b))
    :effect (and (not (at ?a)) (at ?b))))"""


class Server:
    def __init__(self, program: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([program, "lsp"], stdin=pipe, stdout=pipe)
        self.send({"id": 0, "method": "initialize", "params": {"capabilities": {}}})
        self.receive()
        self.send({"method": "initialized", "params": {}})

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        return json.loads(self.process.stdout.read(2 + length))

    def seconds_for(self, path: Path, text: str, version: int) -> tuple[float, int]:
        """Until the first diagnostics of that version, and how many of them are errors."""
        started = time.perf_counter()
        file = {"uri": path.as_uri(), "version": version, "text": text}
        if version == 0:
            self.send({"method": "textDocument/didOpen", "params": {"textDocument": file}})
        else:
            change = {"textDocument": file, "contentChanges": [{"text": file.pop("text")}]}
            self.send({"method": "textDocument/didChange", "params": change})
        while (found := self.receive()["params"]).get("version") != version:
            pass
        errors = sum(one["severity"] == 1 for one in found["diagnostics"])
        return time.perf_counter() - started, errors


def measure(program: str, files: list[Path], right: str, wrong: str) -> None:
    """Every other edit has a typo, so each arrives while the check of the last may still run."""
    server, sound = Server(program), files[-1].read_text()
    times: list[list[float]] = [[], []]
    for version in range(2 * EDITS):
        has_typo = version % 2
        text = sound.replace(right, wrong, has_typo)
        seconds, errors = server.seconds_for(files[-1], text, version)
        assert errors == has_typo
        times[has_typo].append(1000 * seconds)
        time.sleep(0.1)
    server.process.kill()
    started = time.perf_counter()
    subprocess.run([program, "check", *files], capture_output=True, check=True)
    whole = 1000 * (time.perf_counter() - started)
    clean, typo = (f"{statistics.median(one):.1f} ms (at most {max(one):.1f})" for one in times)
    print(f"{files[-1].name}, {len(sound)} bytes: sound {clean}, typo {typo}, check {whole:.0f} ms")


def main(program: str) -> None:
    zombie = Path(__file__).absolute().parents[1] / "domains" / "zombie" / "domain.pddl"
    measure(program, [zombie], ":precondition", ":precondtion")
    with tempfile.TemporaryDirectory() as folder:
        domain, problem = Path(folder, "domain.pddl"), Path(folder, "halls.pddl")
        rooms = " ".join(f"room{number}" for number in range(ROOMS + 1))
        pairs = [f"(path room{n} room{n + 1}) (path room{n + 1} room{n})" for n in range(ROOMS)]
        paths = "\n".join(pairs)
        domain.write_text(HALLS)
        problem.write_text(
            f"(define (problem p) (:domain halls) (:objects {rooms} - room)\n"
            f"(:init (at room0)\n{paths})\n(:goal (at room{ROOMS})))"
        )
        measure(program, [domain, problem], "(path room9000 ", "(paht room9000 ")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
